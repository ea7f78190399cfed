import type { DescMessage, DescMethod } from "@bufbuild/protobuf";
import { checkEach, type Results, runEach, usable } from "../../api/batch-rpc.js";
import type { Context } from "../../api/context.js";
import { type Call, type Handlers, WORKERS } from "../../api/service.js";
import type { LeaseRow } from "../../core/fleet/rows/work.js";
import { invalid } from "../../core/rejection.js";
import {
  type LeaseRequest,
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

function attemptOf(message: LeaseRequest, call: Call, parent?: LeaseRow): Attempt {
  const request = leaseRequestOf(message, call, parent);
  if (request.maxWait > 0) throw invalid("max_wait", "is set, but a batch cannot wait; send that request by itself");
  return new Attempt(request);
}

export function batchHandlers(context: Context, leasing: Leasing) {
  const { engine, limits } = context;

  async function runSteps<Request extends { namespace: string }, Reply>(
    method: DescMethod,
    schema: DescMessage,
    requests: readonly Request[],
    call: Call,
    stepOf: (request: Request, call: Call) => LeaseStep<Reply>,
  ): Promise<Results<Reply>> {
    const steps = await checkEach(schema, requests, { call, limits }, (request) => stepOf(request, call));
    return engine.submit(call.namespace, {
      caller: call.caller,
      urgent: true,
      weight: steps.length,
      run: (turn) => runEach(method, turn, steps, (step) => step(turn.draft)),
    });
  }

  return {
    batchLease: {
      roles: WORKERS,
      batch: true,
      async handle({ requests }, call) {
        const items = await checkEach(LeaseRequestSchema, requests, { call, limits }, (request) =>
          needsParent(request, call)
            ? findParent(context, request, call).then((parent) => attemptOf(request, call, parent))
            : attemptOf(request, call),
        );
        return leasing.unlessAbandoned(usable(items), call, () =>
          engine.submit(call.namespace, {
            caller: call.caller,
            weight: items.length,
            cancelled: () => call.exchange.cancelled,
            run: (turn) =>
              runEach(batchLease, turn, items, (attempt) => replyTo(attempt.run(turn.draft, 0), turn.draft.now)),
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
