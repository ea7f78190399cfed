import type { MessageInitShape } from "@bufbuild/protobuf";
import { checkFewPruned } from "../../api/resource/prune.js";
import { type Applied, checkDistinct, leftOut, PATTERNS_AN_ENTRY, type Section } from "../../api/resource/section.js";
import { deleteAgent, isSetByHand, putSwitches, switchesOn } from "../../core/commands/operate-agent.js";
import { DECLARED_FIELDS } from "../../core/commands/put-agent.js";
import { withDetailChanges } from "../../core/fleet/details.js";
import { differenceOf } from "../../core/fleet/difference.js";
import type { Draft } from "../../core/fleet/draft.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { AgentRow } from "../../core/fleet/rows/agents.js";
import { forEachOf, mapInSlices, type Sliced } from "../../core/slices.js";
import { compareText, countOf } from "../../core/words.js";
import type { Turn } from "../../engine/command.js";
import type { AgentSchema } from "../../gen/caproute/v1/agent_pb.js";
import { declarationOf, putUnlessChanged, warningsOf } from "./declaration.js";
import { declaredFields } from "./message.js";

type Entry = MessageInitShape<typeof AgentSchema>;

function byName(a: AgentRow, b: AgentRow): number {
  return compareText(a.name, b.name);
}

/** A file does not say that it renames an agent, so an agent is known again by its endpoint, or else by its patterns. */
function likenessOf({ endpoint, endpointTenant, capabilities }: AgentRow): string {
  return JSON.stringify(endpoint ? [endpoint, endpointTenant] : [capabilities]);
}

function isDisabledByHand(fleet: Fleet, row: AgentRow): boolean {
  return isSetByHand(row, "disabled") || isSetByHand(switchesOn(fleet, row.group), "disabled");
}

function* pruned(draft: Draft, row: AgentRow, force: boolean, dryRun: boolean): Sliced<Applied> {
  const { name } = row;
  // A group's switch outlives its agents. An instance's does not, so adding that again would bring it back enabled.
  if (isSetByHand(row, "disabled")) {
    const kept = "it was disabled by hand, and deleting it would lift that; delete or enable it by hand";
    return { kind: "agent", name, action: "UNCHANGED", details: [], kept };
  }
  const revoked = yield* deleteAgent(draft, name, force || dryRun);
  const details =
    revoked === 0 ? [] : [`revokes ${countOf(revoked, "live lease")}${force ? "" : ", which needs force"}`];
  return { kind: "agent", name, action: "DELETED", details };
}

function* entriesOf(rows: readonly AgentRow[]): Iterable<Entry> {
  for (const row of rows.toSorted(byName))
    yield {
      ...declaredFields(row),
      group: row.group === row.name ? "" : row.group,
      capacity: row.capacity === 1 ? undefined : row.capacity,
    };
}

export const agentSection: Section<Entry> = {
  *read(request, limits) {
    const isWhole = request.prune.includes("agents");
    const entries = yield* mapInSlices(request.agents, (message, at) => {
      const stated = declarationOf(message, `agents[${at}]`, limits);
      // Were the stored ones kept, a plan would pass over what was set by hand.
      const { group = stated.name, details = [] } = stated;
      return { message, declaration: isWhole ? { ...stated, group, details } : stated };
    });
    const names = entries.map(({ declaration }) => declaration.name);
    checkDistinct(names, "agents");
    /** The names of the agents that the file leaves out and that were disabled by hand, by their likeness. */
    const switchedOff = new Map<string, string>();

    function* prune({ draft }: Turn): Sliced<Applied[]> {
      const named = new Set(names);
      const doomed: AgentRow[] = [];
      switchedOff.clear();
      yield* forEachOf(draft.fleet.agents.byName.values(), ({ row }) => {
        if (row.source === "CODE" || named.has(row.name)) return;
        doomed.push(row);
        if (isDisabledByHand(draft.fleet, row)) switchedOff.set(likenessOf(row), row.name);
      });
      const patterns = doomed.reduce((sum, { capabilities }) => sum + capabilities.length, 0);
      checkFewPruned(doomed.length, "agent", limits.entriesPerFleetFile);
      checkFewPruned(patterns, "pattern", PATTERNS_AN_ENTRY * limits.entriesPerFleetFile);
      const applied: Applied[] = [];
      for (const row of doomed.sort(byName)) {
        applied.push(yield* pruned(draft, row, request.force, request.validateOnly));
        yield;
      }
      return applied;
    }

    /** Disables a new agent that is a disabled one under another name, and says so. */
    function inherit(draft: Draft, row: AgentRow): string[] {
      const earlier = switchedOff.size > 0 && switchedOff.get(likenessOf(row));
      if (!earlier || isDisabledByHand(draft.fleet, row)) return [];
      putSwitches(draft, row.name, { disabled: true }, "hand");
      return [`it starts disabled, since it looks like ${earlier} renamed, which was disabled by hand`];
    }

    const put = ({ draft }: Turn): Sliced<Applied[]> =>
      mapInSlices(entries, ({ message, declaration }, at) => {
        const before = draft.fleet.get("agent", declaration.name);
        const { row } = putUnlessChanged(draft, declaration, message, `agents[${at}]`);
        const shown = row.group === row.name ? DECLARED_FIELDS : (["group", ...DECLARED_FIELDS] as const);
        const warnings = [...warningsOf(message, declaration), ...(before ? [] : inherit(draft, row))];
        return {
          kind: "agent",
          name: row.name,
          ...withDetailChanges(differenceOf(before, row, shown), before, row),
          warnings: warnings.map((warning) => `agents[${at}] (${row.name}): ${warning}`),
        };
      });

    return { put: () => put, prune: () => prune };
  },
  export: () =>
    function* ({ agents }) {
      const rows: Record<AgentRow["source"], AgentRow[]> = { OPERATOR: [], CODE: [] };
      yield* forEachOf(agents.byName.values(), ({ row }) => rows[row.source].push(row));
      return {
        entries: entriesOf(rows.OPERATOR),
        warnings: leftOut("agents that register from code", rows.CODE.map(({ name }) => name).sort()),
      };
    },
};
