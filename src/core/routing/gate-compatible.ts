import type { Agent } from "../fleet/agent.js";
import { listOf } from "../words.js";
import { are, doNot, type Gate, say, when } from "./check.js";
import type { Inquiry } from "./inquiry.js";

function hasCredentials({ row: { credentials } }: Agent, { fleet, route }: Inquiry): boolean {
  if (route.executor === undefined || credentials.length === 0) return true;
  // An executor that was deleted under waiting work offers nothing.
  const executor = fleet.executors.get(route.executor);
  return (
    executor !== undefined && (!executor.remote || credentials.some((name) => executor.credentials.includes(name)))
  );
}

export const COMPATIBLE = {
  MISSING_CREDENTIALS: {
    temporary: false,
    find: (agent, inquiry) => when(!hasCredentials(agent, inquiry)),
    explain(_, { row }, { route: { executor } }) {
      const names = listOf(row.credentials, "or");
      return say(`executor ${executor} does not have ${names}`, `give executor ${executor} the credential ${names}`, {
        credentials: [...row.credentials],
      });
    },
    summarise: ({ route }) => doNot(`have credentials on executor ${route.executor}`),
  },
  TAKES_NO_TASKS: {
    temporary: false,
    find: ({ row }, { route }) => when(route.forTask && !row.acceptsTasks),
    explain: (_, { name }) => say("it does not accept tasks", `let ${name} accept tasks`),
    summarise: () => doNot("accept tasks"),
  },
  EXCLUDED: {
    temporary: false,
    find: (agent, { route }) => when(route.excluded?.some((name) => agent.goesBy(name))),
    explain: (_, { name }) => say("the request excludes it", `stop excluding ${name}`),
    summarise: () => are("excluded"),
  },
} satisfies Gate;
