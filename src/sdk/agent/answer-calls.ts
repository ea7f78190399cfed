import { createClient } from "@connectrpc/connect";
import { TaskService } from "../../gen/caproute/v1/task_pb.js";
import { batching } from "../batching.js";
import type { Connection } from "../connection.js";
import type { Completion } from "./handler.js";
import type { Appended } from "./outbox.js";
import { createPacer } from "./pacer.js";
import { createThrottle, type Throttle } from "./throttle.js";

/** Over HTTP/1.1 each call under way has a connection. 600 results at once opened 450 to 600, and renewals queued behind them. */
const ANSWERS_AT_ONCE = 64;
const ANSWER_OVERDUE_MS = 1_000;

/** One attempt at each of the calls that answer an assignment. */
export interface Answers {
  /** Results that are ready together go in one batch. */
  complete(leaseId: string, completion: Completion): Promise<unknown>;
  decline(leaseId: string): Promise<unknown>;
  append(leaseId: string, appended: Appended): Promise<unknown>;
  /** Resolves when it is time for the next events to leave. */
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
  const pacer = createPacer();
  const sendEvents: Throttle = (call) => pacer.timed(throttleEvents(call));
  const append = batching<Appended & { leaseId: string }, unknown>({
    one: (request) => sendEvents(() => tasks.appendTaskEvents({ namespace, ...request }, { timeoutMs })),
    many: (requests) => sendEvents(() => tasks.batchAppendTaskEvents({ namespace, requests }, { timeoutMs })),
  });
  return {
    append: (leaseId, appended) => append({ leaseId, ...appended }, timeoutMs),
    pace: pacer.next,
    complete: (leaseId, completion) => complete({ leaseId, ...completion }, timeoutMs),
    decline: (leaseId) => throttle(() => tasks.declineTask({ namespace, leaseId }, { timeoutMs })),
  };
}
