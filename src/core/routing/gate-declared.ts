import { doNot, type Gate, say } from "./check.js";
import { bestPattern } from "./inquiry.js";

export const DECLARED = {
  NOT_DECLARED: {
    temporary: false,
    find: (agent, { needs }) =>
      needs.filter((need) => !bestPattern(agent, need)).map(({ requirement }) => ({ capability: requirement })),
    explain: ({ capability }, { name, row }) =>
      say(
        `no pattern matches ${capability}`,
        row.source === "CODE" ? `register ${capability} in the code of ${name}` : `add ${capability} to ${name}`,
      ),
    summarise: ({ route }) => doNot(route.requirements.length === 1 ? "declare it" : "declare them all"),
  },
} satisfies Gate;
