import { matchesAny } from "../capability/match.js";
import type { Agent } from "../fleet/agent.js";
import { are, type Gate, NONE, type ObstacleWords, say, when } from "./check.js";

/** Where an operator has set a switch: on the agent itself, or else on its group. */
function switched(
  { name, group, row }: Agent,
  which: "disabled" | "draining",
  did: string,
  undo: string,
): ObstacleWords {
  const subject = row[which] ? name : `group ${group}`;
  return say(`an operator ${did} ${subject}`, `${undo} ${subject}`, { switchName: row[which] ? name : group });
}

/** The gate's checks but the one for an ejection, which depends on the other agents. */
export const IN_SERVICE = {
  DISABLED: {
    temporary: false,
    find: (agent) => when(agent.disabled),
    explain: (_, agent) => switched(agent, "disabled", "disabled", "enable"),
    summarise: () => are("disabled"),
  },
  DRAINING: {
    temporary: true,
    find: (agent) => when(agent.draining),
    explain: (_, agent) =>
      agent.row.selfDraining
        ? say("it says that it is draining", `wait for ${agent.name} to be replaced`)
        : switched(agent, "draining", "is draining", "stop draining"),
    summarise: () => are("draining"),
  },
  OFFLINE: {
    temporary: true,
    find: (agent) => when(!agent.online),
    explain: (_, { name }) => say("it sends no heartbeats", `start ${name}`),
    summarise: () => are("offline"),
  },
  STREAM_CLOSED: {
    temporary: true,
    find: (agent, { route }) => when(route.forTask && agent.online && agent.row.streamClosed),
    explain: (_, { name }) =>
      say("its assignment stream has closed", `start ${name}, or have it open that stream again`),
    summarise: () => ["has closed its assignment stream", "have closed their assignment streams"],
  },
  CAPABILITY_DOWN: {
    temporary: true,
    find: ({ row }, { route }) =>
      row.downCapabilities.length === 0
        ? NONE
        : route.requirements
            .filter((each) => matchesAny(row.downCapabilities, each))
            .map((capability) => ({ capability })),
    explain: ({ capability }, { name }) => say(`it reports ${capability} as down`, `repair ${capability} on ${name}`),
    summarise({ route }) {
      const what = route.requirements.length === 1 ? "it" : "one of them";
      return [`reports ${what} down`, `report ${what} down`];
    },
  },
} satisfies Gate;
