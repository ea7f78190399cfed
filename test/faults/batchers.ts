import { setTimeout as sleep } from "node:timers/promises";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { type BatchError, Outcome } from "../../src/gen/caproute/v1/routing_pb.js";
import { type Caller, insist } from "./caller.js";
import { type Holding, LONG_TTL, SHORT_TTL } from "./history.js";

/** For all the calls of one batch, from its Lease to its Release. */
const PROMPT_MS = 1_000;

interface Request {
  readonly requiredCapabilities: string[];
  readonly requestId: string;
  readonly ttl: { seconds: bigint };
  readonly costs: Record<string, number>;
}

type Result<Response> =
  { case: "response"; value: Response } | { case: "error"; value: BatchError } | { case: undefined; value?: undefined };

/** Calls `note` with each holding and its response. No fault excuses an error in their place. */
function noteEach<Response>(
  { history }: Caller,
  held: readonly Holding[],
  results: readonly { result: Result<Response> }[],
  note: (holding: Holding, response: Response) => void,
): void {
  for (const [at, holding] of held.entries()) {
    const result = results[at]?.result;
    if (result?.case === "response") note(holding, result.value);
    else history.errors.push(`${holding.grant.leaseId} in a batch: ${result?.case && result.value.message}`);
  }
}

/** Returns what its caller now holds, and the requests that were refused. */
async function acquire(caller: Caller, requests: Request[], asked: number): Promise<[Holding[], Request[]]> {
  const { history } = caller;
  const { results } = await insist(caller, ({ routing }, options) => routing.batchLease({ requests }, options));
  const granted = Date.now();
  const [held, refused]: [Holding[], Request[]] = [[], []];
  for (const [at, request] of requests.entries()) {
    const result = results[at]?.result;
    const walksAway = request.ttl === SHORT_TTL;
    if (result?.case !== "response") {
      // A short lease can run out before the retry that would have heard of it.
      if (!(walksAway && result?.value?.code === Code.FailedPrecondition))
        history.errors.push(`${request.requestId} in a batch: ${result?.value?.message}`);
      continue;
    }
    const grant = result.value;
    if (grant.outcome === Outcome.GRANTED && grant.expireTime) {
      const holding = { grant, asked, granted, expires: timestampMs(grant.expireTime) };
      history.holdings.push(holding);
      if (!walksAway) held.push(holding);
    } else if (grant.outcome === Outcome.BUSY) {
      if (grant.routingReason.includes("over quota")) history.overQuota++;
      refused.push(request);
    } else history.errors.push(`refused: ${grant.routingReason}`);
  }
  return [held, refused];
}

async function use(caller: Caller, held: readonly Holding[]): Promise<void> {
  const { random, history } = caller;
  const requests = held.map(({ grant: { leaseId } }) => ({ leaseId }));
  await sleep(10 + random(30));
  for (let left = random(3); left > 0; left--) {
    const { results } = await insist(caller, ({ routing }, options) => routing.batchRenew({ requests }, options));
    noteEach(caller, held, results, (holding, { expireTime }) => {
      if (expireTime) holding.expires = timestampMs(expireTime);
      history.renewals++;
    });
  }
  const letGo = Date.now();
  for (const holding of held) holding.letGo = letGo;
  const { results } = await insist(caller, ({ routing }, options) => routing.batchRelease({ requests }, options));
  noteEach(caller, held, results, (holding, { state }) => {
    holding.ended = state;
    history.releases++;
  });
}

/**
 * Leases, renews up to twice and releases in batches. It keeps each request id until it is granted: an attempt that
 * timed out may still be decided later.
 */
async function leaseInBatches(caller: Caller, id: string, size: number): Promise<void> {
  const { random } = caller;
  const asked = Date.now();
  let requests = Array.from({ length: size }, (_, at) => ({
    requiredCapabilities: ["job:batch"],
    requestId: `${id}-${at}`,
    ttl: random(500) === 0 ? SHORT_TTL : LONG_TTL,
    costs: { cores: 1 + random(2) } as Request["costs"],
  }));
  while (requests.length > 0) {
    const [held, refused] = await acquire(caller, requests, asked);
    await (held.length > 0 ? use(caller, held) : sleep(100));
    requests = refused;
  }
}

/**
 * The step of a caller whose batches are as large as the cluster answers promptly, up to `most`. With a fixed size,
 * the agents' heartbeats would time out behind them on a slow machine.
 */
export function batcher(most: number): (caller: Caller, id: string) => Promise<void> {
  let size = 1;
  return async (caller, id) => {
    const since = performance.now();
    await leaseInBatches(caller, id, size);
    size = performance.now() - since < PROMPT_MS ? Math.min(2 * size, most) : Math.ceil(size * 0.75);
  };
}
