// The demo's fleet. Its agents use the SDK as any would, and sleep where real ones would call a model.
import { setTimeout as sleep } from "node:timers/promises";
import {
  type AgentOptions,
  type AgentTask,
  type CaprouteAgent,
  createAgent,
  FinalError,
} from "../../sdk/agent/agent.js";

export const QUOTA = "model-tokens";
export const FRAGILE = "search-2";
export const CANARY = "writer-3";
/** Work that nobody takes, as when the visitor disables a group, ends instead of piling up. */
export const TERMS = { maxWaitMs: 60_000 };

const TOKENS_A_REPLY = 1_000;

export const POLICY = {
  quotas: [
    {
      name: QUOTA,
      capabilities: ["skill:write"],
      unit: "tokens",
      defaultCost: TOKENS_A_REPLY,
      limit: 20 * TOKENS_A_REPLY,
      window: { seconds: 10n },
    },
  ],
  preferences: [
    {
      name: "canary",
      capabilities: ["skill:write"],
      tiers: [
        {
          targets: [
            { group: "writer", version: "1.*", weight: 9 },
            { group: "writer", version: "2.*", weight: 1 },
          ],
        },
      ],
    },
  ],
};

export interface Desk {
  /** While it is set, the fragile instance fails every task. */
  isBroken: boolean;
  /** How many replies the writers have written, and the canary among them. */
  readonly replies: { all: number; canary: number };
  start(): Promise<void>;
  stop(): Promise<void>;
}

function work({ signal }: AgentTask, usualMs: number): Promise<void> {
  return sleep(usualMs * (0.5 + Math.random()), undefined, { signal });
}

export function createDesk(access: Pick<AgentOptions, "url" | "namespace" | "token">): Desk {
  const agents: CaprouteAgent[] = [];
  const desk: Desk = {
    isBroken: false,
    replies: { all: 0, canary: 0 },
    start: async () => void (await Promise.all(agents.map((agent) => agent.start()))),
    stop: async () => void (await Promise.all(agents.map((agent) => agent.stop()))),
  };

  function hire(name: string, version: string, capacity: number, description: string): CaprouteAgent {
    const options = { name, group: name.replace(/-\d$/, ""), version, capacity, description };
    const agent = createAgent({ ...access, ...options, handleSignals: false, drainTimeoutMs: 0, log() {} });
    // The server refuses an agent whose name the visitor has given to another. The rest go on.
    agent.closed.catch(() => {});
    agents.push(agent);
    return agent;
  }

  for (const name of ["triage-1", "triage-2"]) {
    hire(name, "1.0", 6, "Labels a ticket, and has it answered").capability("action:triage", async (task) => {
      const { title = "" } = task.input;
      await work(task, 300);
      if (title === "") throw new FinalError('the ticket is empty; give an input such as {"title": "Crash on save"}');
      const { similar } = await task.delegate("tool:search", { query: title }, { ...TERMS, maxAttempts: 3 });
      await task.handOff("skill:write", { title }, TERMS);
      return { label: String(title).endsWith("?") ? "question" : "bug", similar };
    });
  }
  for (const name of ["search-1", FRAGILE]) {
    hire(name, "1.0", 6, "Finds similar tickets").capability("tool:search", async (task) => {
      if (name === FRAGILE && desk.isBroken) throw new Error("the search index does not answer");
      await work(task, 600);
      return { similar: Math.floor(Math.random() * 4) };
    });
  }
  for (const name of ["writer-1", "writer-2", CANARY]) {
    const version = name === CANARY ? "2.0" : "1.4";
    hire(name, version, 10, "Writes the reply to a ticket").capability("skill:write", async (task) => {
      await work(task, 1_500);
      desk.replies.all++;
      if (name === CANARY) desk.replies.canary++;
      return { reply: "Thank you for writing. We are looking into it.", version };
    });
  }
  return desk;
}
