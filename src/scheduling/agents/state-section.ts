import type { MessageInitShape } from "@bufbuild/protobuf";
import { ifSet } from "../../api/fields.js";
import type { Applied, Section } from "../../api/resource/section.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { allSwitches, isSetByHand, putSwitches, type Switches, switchesOn } from "../../core/commands/operate-agent.js";
import { differenceOf } from "../../core/fleet/difference.js";
import type { Draft } from "../../core/fleet/draft.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { type GroupSwitchRow, SWITCHES, type Switch } from "../../core/fleet/rows/agents.js";
import { agentNotFound } from "../../core/routing/route.js";
import { forEachOf, mapInSlices, type Sliced } from "../../core/slices.js";
import { compareText, quote } from "../../core/words.js";
import type { Turn } from "../../engine/command.js";
import type { AgentStateSchema } from "../../gen/caproute/v1/admin_pb.js";

const LIFTED_BY = { disabled: "enable", draining: "undrain" };

function* switchedOn(fleet: Fleet): Sliced<GroupSwitchRow[]> {
  const rows: GroupSwitchRow[] = [];
  yield* forEachOf(allSwitches(fleet), (row) => (row.disabled || row.draining) && rows.push(row));
  return rows.sort((a, b) => compareText(a.name, b.name));
}

/** Whether the name covers an agent that a file can hold. */
function coversFiled({ agents }: Fleet, name: string): boolean {
  for (const { row } of agents.named(name)?.agents ?? []) if (row.source === "OPERATOR") return true;
  return false;
}

function set(draft: Draft, name: string, asked: Switches): Applied {
  const before = switchesOn(draft.fleet, name);
  putSwitches(draft, name, asked, "file");
  return { kind: "state", name, ...differenceOf(before, switchesOn(draft.fleet, name), SWITCHES) };
}

function keptOn(name: string, which: Switch): Applied {
  const kept = `it was set to ${which} by hand; ${LIFTED_BY[which]} it by hand, or write ${which}: true in the file`;
  return { kind: "state", name, action: "UNCHANGED", details: [], kept };
}

export const agentStateSection: Section<MessageInitShape<typeof AgentStateSchema>> = {
  prunedWith: "agents",
  *read({ agentStates, prune: lists }) {
    const stated = new Map<string, Switches>();
    const entries = yield* mapInSlices(agentStates, (state, at) => {
      const field = `agent_states[${at}]`;
      const name = normaliseName(state.agentName, `${field}.agent_name`);
      const { disabled = stated.get(name)?.disabled, draining = stated.get(name)?.draining } = state;
      stated.set(name, { disabled, draining });
      return { state, name, field, group: ifSet(state.group, `${field}.group`, normaliseName) };
    });
    const isComplete = lists.includes("agent_states");
    const showsAll = isComplete || lists.includes("agents");

    function putOne(draft: Draft, { state, name, field, group }: (typeof entries)[number]): Applied {
      const { fleet } = draft;
      const warning = (text: string): string => `${field} (${name}): ${text}`;
      if (group !== name && !fleet.agents.isGroup(name) && !fleet.agents.byName.has(name)) {
        if (group === undefined) throw agentNotFound(name, `${field}.agent_name`);
        const skipped = `group ${quote(group)} has no such instance, so the switch is skipped; apply again once it has`;
        return { kind: "state", name, action: "UNCHANGED", details: [], warnings: [warning(skipped)] };
      }
      const byHand = SWITCHES.filter((which) => state[which] === false && isSetByHand(switchesOn(fleet, name), which));
      const asked = { disabled: state.disabled, draining: state.draining };
      if (lists.length === 0) {
        const warnings = byHand.map((which) => warning(`${which}: false lifts a switch that was set by hand`));
        return { ...set(draft, name, asked), warnings };
      }
      for (const which of byHand) asked[which] = undefined;
      return set(draft, name, asked);
    }

    function* put({ draft }: Turn): Sliced<Applied[]> {
      const applied = yield* mapInSlices(entries, (entry) => putOne(draft, entry));
      if (lists.length === 0) return applied;
      yield* forEachOf(yield* switchedOn(draft.fleet), (row) => {
        for (const which of SWITCHES) {
          const asked = stated.get(row.name)?.[which];
          if (isSetByHand(row, which) && (asked === false || (showsAll && !asked)))
            applied.push(keptOn(row.name, which));
        }
      });
      return applied;
    }

    /** Lifts the switches that a file turned on, and that this one does not mention. */
    function* prune({ draft }: Turn): Sliced<Applied[]> {
      const lifted = yield* mapInSlices(yield* switchedOn(draft.fleet), ({ name, setByFile }) => {
        const dropped = setByFile?.filter((which) => stated.get(name)?.[which] === undefined) ?? [];
        if (dropped.length === 0 || !(isComplete || coversFiled(draft.fleet, name))) return [];
        return set(draft, name, Object.fromEntries(dropped.map((which) => [which, false])));
      });
      return lifted.flat();
    }

    return { put: () => put, prune: () => prune };
  },
  export: () =>
    function* (fleet) {
      const entries = yield* mapInSlices(yield* switchedOn(fleet), ({ name, disabled, draining }) => ({
        agentName: name,
        disabled: disabled || undefined,
        draining: draining || undefined,
        // The export does not make this name, and must still apply to a new namespace.
        group: coversFiled(fleet, name) ? "" : (fleet.agents.byName.get(name)?.group ?? name),
      }));
      return { entries };
    },
};
