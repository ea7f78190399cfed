import { create, type JsonObject } from "@bufbuild/protobuf";
import { faultAt, type Place, placeText } from "../../files/place.js";
import { childOf, jsonOfTree, type Tree, textOf } from "../../files/tree.js";
import { ApplyFleetRequestSchema } from "../../gen/caproute/v1/admin_pb.js";
import { type Agent, AgentSchema, AgentService, CapabilityDetailSchema } from "../../gen/caproute/v1/agent_pb.js";
import type { Connection } from "../shared/connection.js";
import { errorInfoOf, messageOf } from "../shared/failure.js";
import type { PlanOptions } from "../shared/plan.js";
import { withProgress } from "../shared/progress.js";
import { submit } from "../shared/submit.js";
import { bytesOfDetail, collisionWords, type Described, withinLimit } from "./capabilities.js";

/** What an import knows of one agent. */
export interface ImportedAgent {
  readonly name: string;
  readonly place?: Place;
  /** The import replaces the patterns that start with this, and keeps the others. */
  readonly prefix: string;
  readonly patterns: ReadonlyMap<string, Place>;
  readonly details: readonly Described[];
  readonly fields: Partial<Pick<Agent, "description" | "version" | "endpoint" | "endpointBinding" | "endpointTenant">>;
  readonly fieldPlaces?: ReadonlyMap<string, Place>;
}

export interface Import {
  readonly agents: readonly ImportedAgent[];
  readonly warnings: readonly string[];
}

/** One exact pattern for each entry, whose name is under `key`. Of two that differ only in case, the first is kept. */
export function describedEntries(
  entries: readonly Tree[],
  { noun, key }: { noun: string; key: string },
  describe: (name: string, entry: JsonObject, warn: (message: string) => void) => Described,
  warnings: string[],
): Pick<ImportedAgent, "patterns" | "details"> {
  const found = new Map<string, { detail: Described; place: Place }>();
  for (const entry of entries) {
    const written = childOf(entry, key);
    const name = textOf(written);
    if (!written || !name?.trim()) throw faultAt(entry.place, `this ${noun} has no "${key}"`);
    const { place } = written;
    const warn = (message: string): void => void warnings.push(`${placeText(place)}: ${message}`);
    let detail: Described;
    try {
      detail = describe(name, jsonOfTree(entry) as JsonObject, warn);
    } catch (error) {
      throw faultAt(place, messageOf(error));
    }
    const first = found.get(detail.capability);
    if (first)
      warn(`${noun} "${name.trim()}" repeats ${placeText(first.place)}; ${collisionWords(first.detail, detail)}`);
    else found.set(detail.capability, { detail, place });
  }
  return {
    patterns: new Map(Array.from(found, ([pattern, { place }]) => [pattern, place])),
    details: Array.from(found.values(), ({ detail }) => detail),
  };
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
  { agents, warnings: earlier }: Import,
  options: PlanOptions,
): Promise<void> {
  const request = create(ApplyFleetRequestSchema, { namespace: connection.namespace });
  const places = new Map<string, Place>();
  const warnings = [...earlier];
  const found: (Agent | undefined)[] = [];
  await withProgress("Reading the stored agents", async (update) => {
    for (const imported of agents)
      update(`Reading the stored agents: ${found.push(await storedAgent(connection, imported))} of ${agents.length}`);
  });
  for (const [index, imported] of agents.entries()) {
    const stored = found[index] ?? create(AgentSchema, { name: imported.name });
    const kept = stored.capabilities.filter((pattern) => !pattern.startsWith(imported.prefix));
    const others = stored.capabilityDetails.filter(({ capability }) => !capability.startsWith(imported.prefix));
    const taken = others.reduce((bytes, detail) => bytes + bytesOfDetail(detail), 0);
    const details = withinLimit(imported.details, (message) => warnings.push(`${imported.name}: ${message}`), taken);
    request.agents.push({
      ...stored,
      ...imported.fields,
      capabilities: [...imported.patterns.keys(), ...kept],
      capabilityDetails: [...details.map((detail) => create(CapabilityDetailSchema, detail)), ...others],
    });
    if (imported.place) places.set(`agents[${index}]`, imported.place);
    for (const [field, place] of imported.fieldPlaces ?? []) places.set(`agents[${index}].${field}`, place);
    for (const [position, place] of [...imported.patterns.values()].entries()) {
      places.set(`agents[${index}].capabilities[${position}]`, place);
      places.set(`agents[${index}].capability_details[${position}]`, place);
    }
  }
  await submit(connection, { request, places, warnings }, options);
}
