import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "@connectrpc/connect";
import { TaskService } from "../../gen/caproute/v1/task_pb.js";
import { batching } from "../batching.js";
import type { Connection } from "../connection.js";
import type { Completion } from "./handler.js";
import type { Appended } from "./outbox.js";
import { createThrottle } from "./throttle.js";

/** Over HTTP/1.1 each call under way has a connection. 600 results at once opened 450 to 600, and renewals queued behind them. */
const ANSWERS_AT_ONCE = 64;
const ANSWER_OVERDUE_MS = 1_000;
/** Events leave a process this often at most, so that its tasks share calls. A call costs the server more than ten events. */
const EVENT_PACE_MS = 20;

/** One attempt at each of the calls that answer an assignment. */
export interface Answers {
  /** Results that are ready together go in one batch. */
  complete(leaseId: string, completion: Completion): Promise<unknown>;
  decline(leaseId: string): Promise<unknown>;
  append(leaseId: string, appended: Appended): Promise<unknown>;
  /** Resolves for all who wait at once, and without delay after a quiet spell. */
  pace(): Promise<void>;
}

export function answersOver({ replicas, settings: { namespace, timeoutMs } }: Connection): Answers {
  const tasks = createClient(TaskService, replicas);
  const throttle = createThrottle(ANSWERS_AT_ONCE, ANSWER_OVERDUE_MS);
  const complete = batching<Completion & { leaseId: string }, unknown>({
    one: (request) => throttle(() => tasks.completeTask({ ...request, namespace }, { timeoutMs })),
    many: (requests) =>
      throttle(() => tasks.batchCompleteTask({ namespace, requests, omitTasks: true }, { timeoutMs })),
  });
  // Apart, so that events never keep a result waiting.
  const throttleEvents = createThrottle(ANSWERS_AT_ONCE, ANSWER_OVERDUE_MS);
  const append = batching<Appended & { leaseId: string }, unknown>({
    one: (request) => throttleEvents(() => tasks.appendTaskEvents({ namespace, ...request }, { timeoutMs })),
    many: (requests) => throttleEvents(() => tasks.batchAppendTaskEvents({ namespace, requests }, { timeoutMs })),
  });
  let sentAt = -Infinity;
  let paced: Promise<void> | undefined;
  return {
    append: (leaseId, appended) => append({ leaseId, ...appended }, timeoutMs),
    pace() {
      paced ??= sleep(Math.max(0, sentAt + EVENT_PACE_MS - performance.now())).then(() => {
        [sentAt, paced] = [performance.now(), undefined];
      });
      return paced;
    },
    complete: (leaseId, completion) => complete({ leaseId, ...completion }, timeoutMs),
    decline: (leaseId) => throttle(() => tasks.declineTask({ namespace, leaseId }, { timeoutMs })),
  };
}
