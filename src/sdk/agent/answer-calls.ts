import { createClient } from "@connectrpc/connect";
import { TaskService } from "../../gen/caproute/v1/task_pb.js";
import { batching } from "../batching.js";
import type { Connection } from "../connection.js";
import type { Completion } from "./handler.js";
import { createThrottle } from "./throttle.js";

/** Over HTTP/1.1 each call under way has a connection. 600 results at once opened 450 to 600, and renewals queued behind them. */
const ANSWERS_AT_ONCE = 64;
const ANSWER_OVERDUE_MS = 1_000;

/** One attempt at each of the calls that answer an assignment. */
export interface Answers {
  /** Results that are ready together go in one batch. */
  complete(leaseId: string, completion: Completion): Promise<unknown>;
  decline(leaseId: string): Promise<unknown>;
}

export function answersOver({ replicas, settings: { namespace, timeoutMs } }: Connection): Answers {
  const tasks = createClient(TaskService, replicas);
  const throttle = createThrottle(ANSWERS_AT_ONCE, ANSWER_OVERDUE_MS);
  const complete = batching<Completion & { leaseId: string }, unknown>({
    one: (request) => throttle(() => tasks.completeTask({ ...request, namespace }, { timeoutMs })),
    many: (requests) =>
      throttle(() => tasks.batchCompleteTask({ namespace, requests, omitTasks: true }, { timeoutMs })),
  });
  return {
    complete: (leaseId, completion) => complete({ leaseId, ...completion }, timeoutMs),
    decline: (leaseId) => throttle(() => tasks.declineTask({ namespace, leaseId }, { timeoutMs })),
  };
}
