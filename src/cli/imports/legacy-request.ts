import { create } from "@bufbuild/protobuf";
import type { Place } from "../../files/place.js";
import { type ApplyFleetRequest, ApplyFleetRequestSchema } from "../../gen/caproute/v1/admin_pb.js";
import type { Agent } from "../../gen/caproute/v1/agent_pb.js";
import { Flow } from "../../gen/caproute/v1/catalog_pb.js";
import type { LegacyAgent, LegacyFlow, LegacyWorkload } from "./legacy-rows.js";

export interface LegacyRequest {
  readonly request: ApplyFleetRequest;
  readonly places: ReadonlyMap<string, Place>;
  /** In the order of the request's first changes. Without `becomes`, that is the change's name. */
  readonly rows: readonly { readonly place: Place; readonly name: string; readonly becomes?: string }[];
}

const FLOWS = { action: Flow.ACTION, report: Flow.REPORT, job: Flow.JOB };

/** Tools and skills come from other imports, so a row replaces them only if it lists some itself. */
function keptPatterns(stored: readonly string[], patterns: readonly string[]): string[] {
  return ["tool:", "skill:"]
    .filter((prefix) => !patterns.some((pattern) => pattern.startsWith(prefix)))
    .flatMap((prefix) => stored.filter((pattern) => pattern.startsWith(prefix)));
}

/** Lays rows over the stored agents. Each keeps its etag, so a change made meanwhile is refused and not lost. */
export function agentsRequest(
  namespace: string,
  rows: readonly LegacyAgent[],
  stored: readonly Agent[],
  acceptsTasks: boolean | undefined,
): LegacyRequest {
  const byName = new Map(stored.map((agent) => [agent.name, agent]));
  const places = new Map<string, Place>();
  const agentStates: { agentName: string; disabled: boolean }[] = [];
  const agents = rows.map(({ place, name, description, patterns, enabled }, at) => {
    const before = byName.get(name);
    places.set(`agents[${at}]`, place);
    if (enabled === (before?.disabled ?? false)) {
      places.set(`agent_states[${agentStates.length}]`, place);
      agentStates.push({ agentName: name, disabled: !enabled });
    }
    const { $typeName: _, ...kept } = before ?? { $typeName: undefined };
    return {
      ...kept,
      name,
      description: description ?? before?.description,
      capabilities: [...patterns, ...keptPatterns(before?.capabilities ?? [], patterns)],
      acceptsTasks: acceptsTasks ?? before?.acceptsTasks ?? true,
    };
  });
  return {
    request: create(ApplyFleetRequestSchema, { namespace, agents, agentStates }),
    places,
    rows: rows.map(({ place, name, patterns, enabled }) => ({
      place,
      name,
      becomes: (patterns.join(", ") || "no capabilities") + (enabled === false ? " (disabled)" : ""),
    })),
  };
}

export function workloadsRequest(namespace: string, rows: readonly LegacyWorkload[], flow: LegacyFlow): LegacyRequest {
  const workloads = rows.map(({ name, slug, description }) => ({ flow: FLOWS[flow], name, slug, description }));
  const places = new Map(rows.map(({ place }, at) => [`workloads[${at}]`, place]));
  return { request: create(ApplyFleetRequestSchema, { namespace, workloads }), places, rows };
}
