// A2A's operations, each as calls of the RPCs in the caller's name. Nothing is kept between two of them.

import { AgentCard, type StreamResponse } from "@a2a-js/sdk";
import { TaskNotCancelableError, UnsupportedOperationError } from "@a2a-js/sdk/errors";
import type { A2ARequestHandler } from "@a2a-js/sdk/server";
import { WATCHER_BYTES } from "../../api/endpoint.js";
import { idOf } from "../../api/fields.js";
import { type Task, TaskService, TaskState } from "../../gen/caproute/v1/task_pb.js";
import { followTask } from "../shared/follow-task.js";
import { callersCard, type Entrance, publicCard } from "./card.js";
import { listWork } from "./listing.js";
import { asksForInput } from "./output.js";
import { findWork } from "./replies.js";
import { noPushNotifications, type Sender, send } from "./send.js";
import { a2aTaskOf, stateOf, streamOf, type Work } from "./task-view.js";

const { getTask, cancelTask } = TaskService.method;

const LONG_WAIT = { seconds: 3_600n };

export function operationsFor(sender: Sender, entrance: Entrance): A2ARequestHandler {
  const { calls } = sender;
  const find = ({ tenant, id }: { tenant: string; id: string }) => findWork(calls, tenant, idOf(id, "id"));

  async function* follow(namespace: string, work: Work): AsyncGenerator<StreamResponse, void> {
    calls.exchange.park();
    yield { payload: { $case: "task", value: a2aTaskOf(work) } };
    if (!work.task.endTime) yield* streamOf(work, followTask(calls, { namespace, taskId: work.task.taskId }));
  }

  return {
    getAgentCard: async () => AgentCard.fromJSON(publicCard(entrance, "")),
    getAuthenticatedExtendedAgentCard: async ({ tenant }) =>
      AgentCard.fromJSON(await callersCard(entrance, tenant, calls)),
    async sendMessage(request) {
      const waits = !request.configuration?.returnImmediately;
      // First, so that no task is made which could not be waited for.
      if (waits) calls.exchange.reserveWait(WATCHER_BYTES);
      let { id, task } = await send(sender, request);
      const reading = { namespace: request.tenant, taskId: task.taskId, maxWait: LONG_WAIT };
      while (waits && !task.endTime) task = (await calls.unary(getTask, reading)).task as Task;
      return a2aTaskOf({ id, task });
    },
    async *sendMessageStream(request) {
      calls.exchange.reserveWait(WATCHER_BYTES);
      yield* follow(request.tenant, await send(sender, request));
    },
    async *resubscribe(request) {
      calls.exchange.reserveWait(WATCHER_BYTES);
      const work = await find(request);
      if (work.task.endTime && !asksForInput(work.task.output))
        throw new UnsupportedOperationError(`task ${work.id} has ended as ${stateOf(work.task)}; use GetTask`);
      yield* follow(request.tenant, work);
    },
    getTask: async (request) => a2aTaskOf(await find(request)),
    listTasks: (request) => listWork(calls, request),
    async cancelTask(request) {
      const { id, task: found } = await find(request);
      const task = (await calls.unary(cancelTask, { namespace: request.tenant, taskId: found.taskId })).task as Task;
      if (task.state === TaskState.CANCELLED) return a2aTaskOf({ id, task });
      const problem = asksForInput(found.output) ? "only waits for a reply" : `has ended as ${stateOf(task)}`;
      throw new TaskNotCancelableError(`task ${id} ${problem}, so there is nothing to stop`);
    },
    createTaskPushNotificationConfig: noPushNotifications,
    getTaskPushNotificationConfig: noPushNotifications,
    listTaskPushNotificationConfigs: noPushNotifications,
    deleteTaskPushNotificationConfig: noPushNotifications,
  };
}
