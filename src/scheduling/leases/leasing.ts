import { cleanUpAfterCall } from "../../api/clean-up.js";
import type { Context } from "../../api/context.js";
import type { Call } from "../../api/service.js";
import { watchChanges } from "../../api/watch.js";
import { abandonCall, type LeaseAnswer, type LeaseRequest, requestLease } from "../../core/commands/request-lease.js";
import type { Draft } from "../../core/fleet/draft.js";
import type { Change } from "../../core/fleet/rows/tables.js";
import type { LeaseRow } from "../../core/fleet/rows/work.js";
import { Rejection } from "../../core/rejection.js";
import { grantReply, type LeaseReply, refusalFields } from "./message.js";

/** How long a wait that ended with its token keeps its place, for its caller to come back with a fresh one. */
const RETURN_MS = 3_000;

const hasExpired = ({ reason }: AbortSignal): boolean =>
  reason instanceof Rejection && reason.reason === "TOKEN_EXPIRED";

/** One call's request, and what a turn has made of it: perhaps committed, even if that turn then failed. */
export class Attempt {
  leaseId: string | undefined;
  queued = false;
  /** When it was last decided. */
  time = 0;

  constructor(readonly request: LeaseRequest) {}

  run(draft: Draft, maxWait: number): LeaseAnswer {
    const { request } = this;
    this.time = draft.now;
    const answer = requestLease(draft, maxWait === request.maxWait ? request : { ...request, maxWait });
    if (answer.outcome === "GRANTED") this.leaseId = answer.lease.id;
    else if (answer.outcome === "WAITING") this.queued = true;
    return answer;
  }
}

export function replyTo(answer: LeaseAnswer, now: number): LeaseReply {
  if (answer.outcome === "WAITING") throw new Error("a request that still waits has no reply");
  return answer.outcome === "GRANTED" ? grantReply(answer.lease) : refusalFields(answer, now);
}

/** The request that a change ends the wait of, if any. */
function requestKeyOf({ table, key, row }: Change): string | null | undefined {
  if (table === "waiter") return row?.deadlock === null ? undefined : key;
  return table === "lease" ? row?.requestKey : undefined;
}

export interface Leasing {
  lease(request: LeaseRequest, call: Call): Promise<LeaseReply>;
  /** Runs `work`, and withdraws whatever the attempts hold if it fails or their caller has gone. */
  unlessAbandoned<Reply>(attempts: readonly Attempt[], call: Call, work: () => Promise<Reply>): Promise<Reply>;
}

/** Sees Lease calls through to their answer, and leaves nothing behind for one that never hears it. */
export function createLeasing(context: Context): Leasing {
  const { engine } = context;
  const watch = watchChanges(context, requestKeyOf);

  function withdraw(call: Pick<Call, "namespace" | "exchange">, attempts: readonly Attempt[], afterMs = 0): void {
    const run = ({ draft }: { draft: Draft }): void => {
      for (const { request, leaseId } of attempts) abandonCall(draft, request.callId, request.requestKey, leaseId);
    };
    cleanUpAfterCall(
      context,
      call,
      { run, weight: attempts.length },
      "withdraw a cancelled call; it will run out",
      afterMs,
    );
  }

  const unlessAbandoned: Leasing["unlessAbandoned"] = async (attempts, { namespace, exchange }, work) => {
    try {
      const reply = await work();
      if (exchange.cancelled) throw new Rejection("CALL_CANCELLED", "the call was cancelled");
      return reply;
    } catch (error) {
      const holding = attempts.filter((attempt) => attempt.queued || attempt.leaseId !== undefined);
      const mayReturn = holding.some(({ queued }) => queued) && hasExpired(exchange.signal);
      if (holding.length > 0) withdraw({ namespace, exchange }, holding, mayReturn ? RETURN_MS : 0);
      throw error;
    }
  };

  function submit(attempt: Attempt, maxWait: number, { namespace, caller, exchange }: Call): Promise<LeaseAnswer> {
    return engine.submit(namespace, {
      caller,
      cancelled: () => exchange.cancelled,
      run: ({ draft }) => attempt.run(draft, maxWait),
    });
  }

  /** Whether the call can be told of the lease without first recording that it was. */
  function isReady(lease: LeaseRow, { callId }: LeaseRequest): boolean {
    return lease.state === "ACTIVE" && !lease.awaitedBy && (lease.callId ?? callId) === callId;
  }

  async function waitForSlot(attempt: Attempt, requestKey: string, call: Call): Promise<LeaseAnswer> {
    const { request } = attempt;
    const deadline = performance.now() + request.maxWait;
    const remaining = (): number => Math.max(0, Math.round(deadline - performance.now()));
    const wait = watch(call, requestKey);
    try {
      for (;;) {
        const answer = await submit(attempt, remaining(), call);
        if (answer.outcome !== "WAITING") return answer;
        const { changes } = await wait.next(remaining() + 1);
        for (const { table, row: lease } of changes)
          if (table === "lease" && lease && isReady(lease, request)) return { outcome: "GRANTED", lease };
        wait.checkOpen();
      }
    } finally {
      wait.end();
    }
  }

  return {
    unlessAbandoned,
    async lease(request, call) {
      const attempt = new Attempt(request);
      const { requestKey, maxWait } = request;
      const decide = (): Promise<LeaseAnswer> =>
        requestKey !== null && maxWait > 0 ? waitForSlot(attempt, requestKey, call) : submit(attempt, 0, call);
      return replyTo(await unlessAbandoned([attempt], call, decide), attempt.time);
    },
  };
}
