import { setTimeout as sleep } from "node:timers/promises";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { type CallOptions, Code, ConnectError } from "@connectrpc/connect";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import { Outcome } from "../../src/gen/caproute/v1/routing_pb.js";
import type { Fleet } from "../support/fleet.js";
import { batcher } from "./batchers.js";
import { type Caller, insist } from "./caller.js";
import type { Replica } from "./cluster.js";
import { type History, type Holding, LONG_TTL, newHistory, SHORT_TTL } from "./history.js";
import { amountsOf } from "./quotas.js";
import { pick, seeded } from "./random.js";

const CALLERS = 12;
/** Fewer than the slots, because a turn with a refusal is never pipelined. */
const STICKY_CALLERS = 7;
/** Heavy enough for its turn to be prepared while another is stored. */
const BATCH = 64;

/** Keeps one request id until it is granted: an attempt that timed out may still be decided later. */
async function acquire(caller: Caller, requestId: string, ttl: { seconds: bigint }): Promise<Holding> {
  const maxWait = { nanos: pick(caller.random, [0, 300_000_000]) };
  const costs = amountsOf(caller.random, caller.home !== undefined);
  const request = { requiredCapabilities: ["job:work"], requestId, ttl, maxWait, costs };
  const asked = Date.now();
  for (;;) {
    const grant = await insist(caller, ({ routing }, options) => routing.lease(request, options));
    if (grant.outcome === Outcome.GRANTED && grant.expireTime)
      return { grant, asked, granted: Date.now(), expires: timestampMs(grant.expireTime) };
    if (grant.outcome !== Outcome.BUSY) throw new Error(`refused: ${grant.routingReason}`);
    if (grant.routingReason.includes("over quota")) caller.history.overQuota++;
    await sleep(20);
  }
}

async function leaseOnce(caller: Caller, requestId: string): Promise<void> {
  const { random, history } = caller;
  const walksAway = random(50) === 0;
  const holding = await acquire(caller, requestId, walksAway ? SHORT_TTL : LONG_TTL).catch((error: unknown) => {
    // A short lease can run out before the retry that would have heard of it.
    if (!(walksAway && ConnectError.from(error).code === Code.FailedPrecondition)) throw error;
  });
  if (!holding) return;
  history.holdings.push(holding);
  if (walksAway) return;
  const { leaseId } = holding.grant;
  await sleep(10 + random(60));
  if (random(5) === 0) {
    const { expireTime } = await insist(caller, ({ routing }, options) => routing.renew({ leaseId }, options));
    if (expireTime) holding.expires = timestampMs(expireTime);
    history.renewals++;
  }
  if (caller.home && random(2) === 0) {
    const requests = Array.from({ length: BATCH }, () => ({ leaseId }));
    const { results } = await insist(caller, ({ routing }, options) => routing.batchRenew({ requests }, options));
    for (const { result } of results) if (result.case === "error") history.errors.push(result.value.message);
  }
  const used = random(2) === 0 ? amountsOf(random, caller.home !== undefined) : {};
  holding.used = used;
  holding.letGo = Date.now();
  holding.ended = (await insist(caller, ({ routing }, options) => routing.release({ leaseId, used }, options))).state;
  history.releases++;
}

/** Puts an agent that takes no part in the leasing. */
export async function putOnce(caller: Caller, name: string): Promise<void> {
  await insist(caller, ({ agents }, options) =>
    agents.putAgent({ agent: { name, capabilities: ["job:no"] } }, options),
  );
  caller.history.puts.push(name);
}

/** Puts, changes or deletes a rule or an agent that takes no part in the leasing, for the watchers to follow. */
async function reconfigure(caller: Caller, id: string): Promise<void> {
  const name = `passing-${caller.random(2)}`;
  const capabilities = [`job:${id}`];
  const rule = { name, capabilities, effect: Effect.ALLOW, principals: ["user:nobody"], groups: ["*"] };
  const writes: ((fleet: Fleet, options: CallOptions) => Promise<unknown>)[] = [
    ({ policy }, options) => policy.putRule({ rule }, options),
    ({ policy }, options) => policy.deleteRule({ ruleName: name }, options),
    ({ agents }, options) => agents.putAgent({ agent: { name, capabilities } }, options),
    ({ agents }, options) => agents.deleteAgent({ agentName: name }, options),
  ];
  await insist(caller, pick(caller.random, writes)).catch((error: unknown) => {
    if (ConnectError.from(error).code !== Code.NotFound) throw error;
  });
}

export interface Load {
  readonly caller: Caller;
  /** Lets each caller finish what it began. One that takes longer than `patienceMs` is an error. */
  stop(patienceMs: number): Promise<void>;
}

export interface LoadShape {
  /** Also makes the request ids, so each load on one cluster needs its own. */
  readonly seed: number;
  readonly sticky?: boolean;
  /** The largest batch of each batching caller. */
  readonly batches?: readonly number[];
  /** The highest fencing token of the loads before this one. */
  readonly tokenBefore?: bigint;
}

/** Two operators, the batching callers, and either more callers than they have slots or `sticky` ones. */
export function startLoad(replicas: readonly Replica[], shape: LoadShape): Load {
  const { seed, sticky = false, batches = [], tokenBefore } = shape;
  const home = sticky ? { at: 0 } : undefined;
  const history: History = newHistory(tokenBefore);
  const giveUp = new AbortController();
  const callerNamed = (name: string): Caller => ({
    replicas,
    history,
    home,
    random: seeded(seed, name),
    signal: giveUp.signal,
  });

  let stopping = false;
  async function repeat(name: string, step: (caller: Caller, id: string) => Promise<unknown>): Promise<void> {
    const caller = callerNamed(name);
    for (let round = 0; !stopping; round++)
      await step(caller, `${name}-${seed}-${round}`).catch((error: unknown) => {
        history.errors.push(String(error));
        return sleep(50);
      });
  }
  const running = Promise.all([
    ...Array.from({ length: sticky ? STICKY_CALLERS : CALLERS }, (_, at) => repeat(`caller-${at}`, leaseOnce)),
    ...batches.map((size, at) => repeat(`batcher-${at}`, batcher(size))),
    repeat("operator", (caller, name) => sleep(200).then(() => putOnce(caller, name))),
    repeat("editor", (caller, id) => sleep(300).then(() => reconfigure(caller, id))),
  ]);
  return {
    caller: callerNamed("probe"),
    async stop(patienceMs) {
      stopping = true;
      const timer = setTimeout(() => giveUp.abort(new Error("a caller was never served")), patienceMs);
      await running;
      clearTimeout(timer);
    },
  };
}
