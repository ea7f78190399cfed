import type { Context } from "../../api/context.js";
import { idOf } from "../../api/fields.js";
import { AGENTS, EVERYONE, implement, type Rpc, WORKERS } from "../../api/service.js";
import { cancelTask } from "../../core/commands/tasks.js";
import { TaskService } from "../../gen/caproute/v1/task_pb.js";
import { accessibleTask, ownsTree } from "./access.js";
import { appendHandlers } from "./append.js";
import { assignmentStreams } from "./assignments.js";
import { taskBatchHandlers } from "./batch.js";
import { complete, decline } from "./complete.js";
import { dispatchTask } from "./dispatch.js";
import { EventFeed } from "./event-feed.js";
import { listTasks } from "./listing.js";
import { madeMessage, presentMessage } from "./message.js";
import { resultHandlers } from "./results.js";
import { retryTask } from "./retry.js";
import { taskStreams } from "./watch.js";

export function taskService(context: Context): Rpc[] {
  const { engine } = context;
  const feed = new EventFeed(context);

  return implement(TaskService, {
    dispatch: {
      roles: WORKERS,
      handle: async (request, call) => madeMessage(context, await dispatchTask(context, request, call), call),
    },
    ...resultHandlers(context),
    ...taskBatchHandlers(context),
    ...appendHandlers(context, feed),
    watchTask: { roles: EVERYONE, handle: taskStreams(context, feed) },
    listTasks: { roles: EVERYONE, handle: (request, call) => listTasks(context, request, call) },
    retryTask: {
      roles: WORKERS,
      handle: async (request, call) => madeMessage(context, await retryTask(context, request, call), call),
    },
    cancelTask: {
      roles: WORKERS,
      handle(request, { namespace, caller }) {
        const id = idOf(request.taskId, "task_id");
        return engine.submit(namespace, {
          caller,
          run({ draft }) {
            const found = accessibleTask(draft.task(id), id, caller, ownsTree);
            // The task's agent reads this, and may not know of the group that cancels.
            const task = cancelTask(draft, found, caller.role === "AGENT" ? "an agent above" : caller.principal);
            return { task: presentMessage(task, draft.fleet, caller) };
          },
        });
      },
    },
    watchAssignments: { roles: AGENTS, handle: assignmentStreams(context) },
    completeTask: {
      roles: AGENTS,
      handle: async (request, call) => ({ task: await complete(context, request, call) }),
    },
    declineTask: { roles: AGENTS, handle: (request, call) => decline(context, request, call).then(() => ({})) },
  });
}
