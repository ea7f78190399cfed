import type { CallOptions } from "@connectrpc/connect";
import { vi } from "vitest";
import { type LeaseResponse, LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import type { Fleet, LeaseFields } from "./fleet.js";

/** How far the time of a turn can lie before the call that it answers. */
const CLOCK_SLACK_MS = 100;

/** Repeats a check until it passes. Unlike `expect.poll`, it needs no test context, so concurrent tests can share it. */
export function eventually(check: () => unknown): Promise<unknown> {
  return vi.waitFor(check, { timeout: 20_000, interval: 25 });
}

/**
 * For steps that race a deadline which they set, `seconds` ahead. A failure after the deadline proves nothing, so
 * they then run again with twice as long. They call `restart` just before a call that moves the deadline.
 */
export async function beforeDeadline<Result>(
  steps: (seconds: bigint, restart: () => void) => Promise<Result>,
): Promise<Result> {
  for (let seconds = 1; ; seconds *= 2) {
    let started = performance.now();
    try {
      return await steps(BigInt(seconds), () => {
        started = performance.now();
      });
    } catch (error) {
      if (performance.now() - started < seconds * 1_000 - CLOCK_SLACK_MS || seconds >= 16) throw error;
    }
  }
}

export async function waiterCount({ routing }: Fleet): Promise<number> {
  return (await routing.listWaiters({})).totalSize;
}

export function untilWaiting(fleet: Fleet, count: number): Promise<unknown> {
  return eventually(async () => {
    const waiting = await waiterCount(fleet);
    if (waiting !== count) throw new Error(`${waiting} requests wait, not ${count}`);
  });
}

/** Starts a Lease that may wait, and returns once it is in the queue. */
export async function queue(
  fleet: Fleet,
  requirement: string,
  fields: LeaseFields = {},
  options: CallOptions = {},
): Promise<{ answer: Promise<LeaseResponse> }> {
  const before = await waiterCount(fleet);
  const request = { requiredCapabilities: [requirement], maxWait: { seconds: 50n }, ...fields };
  const answer = fleet.routing.lease(request, options);
  let answered = false;
  // It may fail before the test awaits it.
  void Promise.allSettled([answer]).then(() => {
    answered = true;
  });
  let waits = false;
  await eventually(async () => {
    waits = (await waiterCount(fleet)) === before + 1;
    if (!waits && !answered) throw new Error("the request is not in the queue");
  });
  if (!waits) throw new Error("the request ended before it was seen in the queue");
  return { answer };
}

/** Retries the one request that waits, and returns once the retry has joined it, which its longer wait shows. */
export async function rejoin(
  fleet: Fleet,
  requirement: string,
  requestId: string,
): Promise<{ answer: Promise<LeaseResponse> }> {
  const deadline = async (): Promise<bigint> =>
    (await fleet.routing.listWaiters({})).waiters[0]?.expireTime?.seconds ?? 0n;
  const before = await deadline();
  const answer = fleet.lease(requirement, { requestId, maxWait: { seconds: 600n } });
  answer.catch(() => undefined);
  await eventually(async () => {
    if ((await deadline()) < before + 500n) throw new Error("the retry has not joined the wait");
  });
  return { answer };
}

export async function liveLeaseIds({ routing }: Fleet): Promise<string[]> {
  const { leases } = await routing.listLeases({ state: LeaseState.ACTIVE, pageSize: 1_000 });
  return leases.map(({ leaseId }) => leaseId).sort();
}
