import { checkEach, rejectionIn, resultOf, runEach, usable } from "../../api/batch-rpc.js";
import type { Context } from "../../api/context.js";
import { AGENTS, type Call, type Handlers, WORKERS } from "../../api/service.js";
import { isUnsettled, settleQueue } from "../../core/commands/waiting.js";
import { Rejection } from "../../core/rejection.js";
import type { Sliced } from "../../core/slices.js";
import type { Turn } from "../../engine/command.js";
import { CompleteTaskRequestSchema, DispatchRequestSchema, TaskService } from "../../gen/caproute/v1/task_pb.js";
import { type Completing, completingOf, record, recordAndShow } from "./complete.js";
import { type Dispatching, dispatchingOf } from "./dispatch.js";
import { madeMessage } from "./message.js";

const { batchDispatch, batchCompleteTask } = TaskService.method;

function weightOf(items: readonly ({ readonly weight: number } | Rejection)[]): number {
  return usable(items).reduce((sum, { weight }) => sum + weight, 1);
}

export function taskBatchHandlers(context: Context) {
  const { engine, limits } = context;

  function* dispatchOne(turn: Turn, dispatching: Dispatching, call: Call): Sliced<ReturnType<typeof madeMessage>> {
    // The one before may have begun to wait, and must have had its claim on a quota.
    if (isUnsettled(turn.draft)) yield* settleQueue(turn.draft);
    return madeMessage(context, dispatching.run(turn), call);
  }

  return {
    batchDispatch: {
      roles: WORKERS,
      batch: true,
      async handle({ requests }, call) {
        const items = await checkEach(DispatchRequestSchema, requests, { call, limits }, (request) =>
          dispatchingOf(context, request, call),
        );
        const { results } = await engine.submit(call.namespace, {
          caller: call.caller,
          weight: weightOf(items),
          run: (turn) => runEach(batchDispatch, turn, items, (item) => dispatchOne(turn, item, call)),
        });
        for (const [at, item] of items.entries()) {
          if (item instanceof Rejection || !item.isRepeat) continue;
          await item.checkSameInput(context, call).catch((error: unknown) => {
            results[at] = resultOf<never>(rejectionIn(error));
          });
        }
        return { results };
      },
    },
    batchCompleteTask: {
      roles: AGENTS,
      batch: true,
      async handle({ requests, omitTasks }, call) {
        const { namespace, caller } = call;
        const items = await checkEach(CompleteTaskRequestSchema, requests, { call, limits }, (request) =>
          completingOf(request, limits),
        );
        const completeOne = (turn: Turn, item: Completing): object => {
          if (!omitTasks) return recordAndShow(turn, caller, item);
          record(turn, caller, item);
          return {};
        };
        return engine.submit(namespace, {
          caller,
          urgent: true,
          weight: weightOf(items),
          run: (turn) => runEach(batchCompleteTask, turn, items, (item) => completeOne(turn, item)),
        });
      },
    },
  } satisfies Partial<Handlers<typeof TaskService>>;
}
