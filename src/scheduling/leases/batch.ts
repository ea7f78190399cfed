import type { DescMessage, DescMethod } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { encodedSizeAtMost } from "../../api/encoded-size.js";
import { namespaceOf } from "../../api/namespace.js";
import { replyBytesOf, replyTooLarge } from "../../api/reply-size.js";
import { type Call, type Handlers, WORKERS } from "../../api/service.js";
import { checkStorable } from "../../api/storable.js";
import type { Draft } from "../../core/fleet/draft.js";
import type { LeaseRow } from "../../core/fleet/rows.js";
import { invalid, Rejection } from "../../core/rejection.js";
import type { Sliced } from "../../core/slices.js";
import { quote } from "../../core/words.js";
import {
  LeaseRequestSchema,
  ReleaseRequestSchema,
  RenewRequestSchema,
  RoutingService,
} from "../../gen/caproute/v1/routing_pb.js";
import { findParent, needsParent } from "./history.js";
import { Attempt, type Leasing, replyTo } from "./leasing.js";
import { leaseRequestOf } from "./request.js";
import { type LeaseStep, releaseStep, renewStep } from "./steps.js";

const { batchLease, batchRenew, batchRelease } = RoutingService.method;

interface BatchError {
  code: number;
  reason: string;
  message: string;
  metadata: Record<string, string>;
}

type Results<Reply> = {
  results: { result: { case: "response"; value: Reply } | { case: "error"; value: BatchError } }[];
};

function caught<Value>(step: () => Value): Value | Rejection {
  try {
    return step();
  } catch (error) {
    if (error instanceof Rejection) return error;
    throw error;
  }
}

function usable<Item>(items: readonly (Item | Rejection)[]): Item[] {
  return items.filter((item): item is Item => !(item instanceof Rejection));
}

function resultOf<Reply>(value: Reply | Rejection): Results<Reply>["results"][number] {
  if (!(value instanceof Rejection)) return { result: { case: "response", value } };
  const { code, reason, message, metadata } = value;
  return { result: { case: "error", value: { code, reason, message, metadata } } };
}

/** A batch whose reply would be too large is undone whole. The SDK, in every release, then sends it in halves. */
function* runEach<Item, Reply>(
  { output }: DescMethod,
  draft: Draft,
  items: readonly (Item | Rejection)[],
  run: (item: Item) => Reply | Rejection,
): Sliced<Results<Reply>> {
  const results: Results<Reply>["results"] = [];
  const most = replyBytesOf(draft.limits);
  let bytes = 0;
  for (const item of items) {
    const result = resultOf(item instanceof Rejection ? item : caught(() => draft.attempt(() => run(item))));
    bytes += encodedSizeAtMost(output, { results: [result] });
    if (bytes > most)
      throw replyTooLarge(most, `nothing was changed, so send batches of at most ${Math.max(1, results.length)}`);
    results.push(result);
    yield;
  }
  return { results };
}

/** The RPCs that run many requests in one command, each with its own result. */
export function batchHandlers(context: Context, leasing: Leasing) {
  const { engine, limits } = context;

  function checkSize(requests: readonly unknown[]): void {
    if (requests.length > limits.batchSize)
      throw invalid("requests", `has ${requests.length} entries; send at most ${limits.batchSize} in one batch`);
  }

  function checkEach<Request extends { namespace: string }, Item>(
    schema: DescMessage,
    requests: readonly Request[],
    call: Call,
    check: (request: Request, at: number) => Item,
  ): (Item | Rejection)[] {
    return requests.map((request, at) =>
      caught(() => {
        checkStorable(schema, request);
        if (request.namespace !== "" && namespaceOf(request.namespace, call.caller) !== call.namespace)
          throw invalid("namespace", `${quote(request.namespace)} is not the batch's; leave it out`);
        return check(request, at);
      }),
    );
  }

  function runSteps<Request extends { namespace: string }, Reply>(
    method: DescMethod,
    schema: DescMessage,
    requests: readonly Request[],
    call: Call,
    stepOf: (request: Request, call: Call) => LeaseStep<Reply>,
  ): Promise<Results<Reply>> {
    checkSize(requests);
    const steps = checkEach(schema, requests, call, (request) => stepOf(request, call));
    return engine.submit(call.namespace, {
      caller: call.caller,
      urgent: true,
      weight: steps.length,
      run: ({ draft }) => runEach(method, draft, steps, (step) => step(draft)),
    });
  }

  return {
    batchLease: {
      roles: WORKERS,
      batch: true,
      async handle({ requests }, call) {
        checkSize(requests);
        const parents: (LeaseRow | undefined)[] = [];
        for (const [at, request] of requests.entries())
          if (needsParent(request, call)) parents[at] = await findParent(context, request, call);
        const items = checkEach(LeaseRequestSchema, requests, call, (message, at) => {
          const request = leaseRequestOf(message, call, parents[at]);
          if (request.maxWait > 0) throw invalid("max_wait", "is set, but a batch cannot wait; send it with Lease");
          return new Attempt(request);
        });
        const attempts = usable(items);
        return leasing.unlessAbandoned(attempts, call, () =>
          engine.submit(call.namespace, {
            caller: call.caller,
            weight: items.length,
            cancelled: () => call.exchange.cancelled,
            run: ({ draft }) =>
              runEach(batchLease, draft, items, (attempt) => replyTo(attempt.run(draft, 0), draft.now)),
          }),
        );
      },
    },
    batchRenew: {
      roles: WORKERS,
      batch: true,
      handle: ({ requests }, call) => runSteps(batchRenew, RenewRequestSchema, requests, call, renewStep),
    },
    batchRelease: {
      roles: WORKERS,
      batch: true,
      handle: ({ requests }, call) => runSteps(batchRelease, ReleaseRequestSchema, requests, call, releaseStep),
    },
  } satisfies Partial<Handlers<typeof RoutingService>>;
}
