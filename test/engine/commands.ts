import { release, renew } from "../../src/core/commands/hold-lease.js";
import { putAgent, WELL } from "../../src/core/commands/put-agent.js";
import { heartbeat, register } from "../../src/core/commands/registration.js";
import { requestLease } from "../../src/core/commands/request-lease.js";
import { cancelTask, dispatch } from "../../src/core/commands/tasks.js";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import type { Costs, PreferenceRow, QuotaRow } from "../../src/core/fleet/rows/policy.js";
import type { LeaseRow, TaskRow } from "../../src/core/fleet/rows/work.js";
import { invalid, Rejection } from "../../src/core/rejection.js";
import { atOnce } from "../../src/core/slices.js";
import type { Command } from "../../src/engine/command.js";
import { HEAVY } from "../../src/engine/inbox.js";

const AGENT = { group: undefined, description: "", version: "", endpoint: "", credentials: [], acceptsTasks: true };
const WORK = { route: { requirements: ["job:a"], principal: "one" }, terms: { owner: "one" }, waitForAgent: false };

/** The id of a payload that every namespace has. */
const TAKEN = "taken";

export interface Ask {
  readonly ttl?: number;
  readonly maxWait?: number;
  readonly requestKey?: string | null;
  readonly need?: string;
  readonly excluded?: string[];
  readonly waitForAgent?: boolean;
  readonly costs?: Costs | undefined;
}

/** A namespace whose one agent, `solo`, has so many slots. */
export const declare = (capacity: number): Command<void> => ({
  run({ draft, history }) {
    history.upsert("payload", { id: TAKEN, input: "", output: null });
    draft.put("rule", ALLOW_ALL);
    putAgent(draft, { ...AGENT, name: "solo", capabilities: ["job:*"], capacity }, "agent");
  },
});

const EVERYTHING = { principals: [], capabilities: [], groups: [], label: null, defaultCost: null };
const QUOTAS: readonly QuotaRow[] = [
  { ...EVERYTHING, name: "held", per: "AGENT", unit: "tokens", limit: 6, window: null },
  { ...EVERYTHING, name: "windowed", per: null, unit: "tokens", limit: 12, window: 1_000 },
];
const POD_TARGETS = ["pod-1", "pod-2"].map((group, at) => ({ group, version: "", weight: 1 + at }));
const PODS_FIRST: PreferenceRow = {
  name: "pods",
  principals: [],
  capabilities: [],
  tiers: [{ targets: POD_TARGETS, spillAfter: 300 }],
};

export const govern: Command<void> = {
  run({ draft }) {
    for (const quota of QUOTAS) draft.put("quota", quota);
    draft.put("preference", PODS_FIRST);
  },
};

/** Registers an agent, or else is its heartbeat: the same process again changes no row of the fleet. */
export const beat = (name: string, ttl: number, capacity = 1): Command<void> => ({
  run({ draft }) {
    atOnce(register(draft, { ...AGENT, name, capabilities: ["job:*"], capacity }, WELL, ttl, "process"));
  },
});

/** Undefined if it is refused, or has to wait. */
export const lease = ({ need = "job:a", excluded, costs, ...ask }: Ask = {}): Command<LeaseRow | undefined> => ({
  run({ draft }) {
    const route = { ...WORK.route, requirements: [need], excluded, costs };
    const answer = requestLease(draft, {
      ...WORK,
      route,
      ttl: 60_000,
      maxWait: 0,
      requestKey: null,
      callId: "call",
      ...ask,
    });
    return answer.outcome === "GRANTED" ? answer.lease : undefined;
  },
});

export const heartbeatOf = (name: string, downCapabilities: string[] = []): Command<number> => ({
  urgent: true,
  run: ({ draft }) => heartbeat(draft, found(draft.fleet.agents.byName.get(name)), { ...WELL, downCapabilities }),
});

function found<Row>(row: Row | undefined): Row {
  if (!row) throw invalid("id", "is unknown");
  return row;
}

export const end = ({ id }: Pick<LeaseRow, "id">, used?: Costs): Command<LeaseRow> => ({
  urgent: true,
  run: ({ draft }) => release(draft, found(draft.lease(id)), undefined, used),
});

export const extend = ({ id }: Pick<LeaseRow, "id">, ttl?: number): Command<LeaseRow> => ({
  urgent: true,
  run({ draft }) {
    const renewed = renew(draft, found(draft.lease(id)), ttl);
    if (renewed instanceof Rejection) throw renewed;
    return renewed;
  },
});

export const task = ({ ttl = 60_000, maxWait = 3_000, requestKey = null, costs }: Ask = {}): Command<TaskRow> => ({
  run: ({ draft }) =>
    dispatch(draft, {
      ...WORK,
      route: { ...WORK.route, forTask: true, costs },
      ttl,
      maxWait,
      requestKey,
      maxAttempts: 2,
    }).task,
});

export const cancel = ({ id }: Pick<TaskRow, "id">): Command<unknown> => ({
  run: ({ draft }) => cancelTask(draft, found(draft.task(id)), "one"),
});

/** Enough to be decided while the turn before is stored. */
export const heavy = <Result>(command: Command<Result>): Command<Result> => ({ ...command, weight: HEAVY });

/** The same command with rows that the database refuses. */
export const unstorable = <Result>(command: Command<Result>, by: "value" | "constraint"): Command<Result> => ({
  ...command,
  run(turn) {
    const result = atOnce(command.run(turn));
    turn.history.insert("payload", { id: by === "value" ? "\0" : TAKEN, input: "", output: null });
    return result;
  },
});
