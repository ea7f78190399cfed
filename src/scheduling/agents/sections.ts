import { checkDistinct, type SectionReader } from "../../api/resource/section.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { setAgentState, switchesOn } from "../../core/commands/operate-agent.js";
import { DECLARED_FIELDS } from "../../core/commands/put-agent.js";
import { withDetailChanges } from "../../core/fleet/details.js";
import { differenceOf } from "../../core/fleet/difference.js";
import { mapInSlices } from "../../core/slices.js";
import { declarationOf, putUnlessChanged, warningsOf } from "./declaration.js";

export const agentSection: SectionReader = function* ({ agents }, limits) {
  const entries = yield* mapInSlices(agents, (message, at) => ({
    message,
    declaration: declarationOf(message, `agents[${at}]`, limits),
  }));
  checkDistinct(
    entries.map(({ declaration }) => declaration.name),
    "agents",
  );
  return () =>
    ({ draft }) =>
      mapInSlices(entries, ({ message, declaration }, at) => {
        const before = draft.fleet.get("agent", declaration.name);
        const { row } = putUnlessChanged(draft, declaration, message, `agents[${at}]`);
        const shown = row.group === row.name ? DECLARED_FIELDS : (["group", ...DECLARED_FIELDS] as const);
        const warnings = warningsOf(message, declaration).map((warning) => `agents[${at}] (${row.name}): ${warning}`);
        return {
          kind: "agent",
          name: row.name,
          ...withDetailChanges(differenceOf(before, row, shown), before, row),
          warnings,
        };
      });
};

export const agentStateSection: SectionReader = function* ({ agentStates }) {
  const field = (at: number): string => `agent_states[${at}].agent_name`;
  const states = yield* mapInSlices(agentStates, (state, at) => ({
    state,
    name: normaliseName(state.agentName, field(at)),
  }));
  return () =>
    ({ draft }) =>
      mapInSlices(states, ({ state, name }, at) => {
        const before = switchesOn(draft, name);
        setAgentState(draft, name, state, field(at));
        return { kind: "state", name, ...differenceOf(before, switchesOn(draft, name), ["disabled", "draining"]) };
      });
};
