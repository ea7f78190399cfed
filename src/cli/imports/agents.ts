import { create } from "@bufbuild/protobuf";
import { canonical } from "../../core/capability/normalise.js";
import { faultAt, type Place, placeText } from "../../files/place.js";
import { childOf, type Tree, textOf } from "../../files/tree.js";
import { ApplyFleetRequestSchema } from "../../gen/caproute/v1/admin_pb.js";
import { type Agent, AgentSchema, AgentService } from "../../gen/caproute/v1/agent_pb.js";
import type { Connection } from "../shared/connection.js";
import { errorInfoOf, messageOf } from "../shared/failure.js";
import type { PlanOptions } from "../shared/plan.js";
import { submit } from "../shared/submit.js";

/** What an import knows of one agent. */
export interface ImportedAgent {
  readonly name: string;
  readonly place?: Place;
  /** The import replaces the patterns that start with this, and keeps the others. */
  readonly prefix: string;
  readonly patterns: ReadonlyMap<string, Place>;
  readonly fields: Partial<Pick<Agent, "description" | "version" | "endpoint">>;
  readonly fieldPlaces?: ReadonlyMap<string, Place>;
}

export interface Import {
  readonly agents: readonly ImportedAgent[];
  readonly warnings: readonly string[];
}

/** One exact pattern for each entry, from its `key`. */
export function exactPatterns(
  entries: readonly Tree[],
  { noun, key, prefix }: { noun: string; key: string; prefix: string },
  warnings: string[],
): Map<string, Place> {
  const patterns = new Map<string, Place>();
  for (const entry of entries) {
    const written = childOf(entry, key);
    const id = textOf(written)?.trim();
    if (!written || !id) throw faultAt(entry.place, `this ${noun} has no "${key}"`);
    if (id.includes("*")) {
      throw faultAt(
        written.place,
        `${noun} "${id}" holds *, which would match other ${noun}s too; rename or remove it`,
      );
    }
    const pattern = prefix + canonical(id);
    const earlier = patterns.get(pattern);
    if (earlier)
      warnings.push(`${placeText(written.place)}: ${noun} "${id}" repeats ${placeText(earlier)}; both are ${pattern}`);
    else patterns.set(pattern, written.place);
  }
  return patterns;
}

async function storedAgent(connection: Connection, { name, place }: ImportedAgent): Promise<Agent | undefined> {
  try {
    return (await connection.client(AgentService).getAgent({ namespace: connection.namespace, agentName: name })).agent;
  } catch (error) {
    const info = errorInfoOf(error);
    if (info?.reason === "AGENT_NOT_FOUND") return undefined;
    throw place && info?.metadata.field === "agent_name" ? faultAt(place, messageOf(error)) : error;
  }
}

/** Lays the import over the stored agents. Each keeps its etag, so a change made meanwhile is refused and not lost. */
export async function importAgents(
  connection: Connection,
  { agents, warnings }: Import,
  options: PlanOptions,
): Promise<void> {
  const request = create(ApplyFleetRequestSchema, { namespace: connection.namespace });
  const places = new Map<string, Place>();
  for (const [index, imported] of agents.entries()) {
    const stored = (await storedAgent(connection, imported)) ?? create(AgentSchema, { name: imported.name });
    const kept = stored.capabilities.filter((pattern) => !pattern.startsWith(imported.prefix));
    request.agents.push({ ...stored, ...imported.fields, capabilities: [...imported.patterns.keys(), ...kept] });
    if (imported.place) places.set(`agents[${index}]`, imported.place);
    for (const [field, place] of imported.fieldPlaces ?? []) places.set(`agents[${index}].${field}`, place);
    for (const [position, place] of [...imported.patterns.values()].entries()) {
      places.set(`agents[${index}].capabilities[${position}]`, place);
    }
  }
  await submit(connection, { request, places, warnings }, options);
}
