import { seesPayloads } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { DAY, idOf, millisOf } from "../../api/fields.js";
import { AGENTS, type Call, EVERYONE, implement, type Rpc, WORKERS } from "../../api/service.js";
import { watchChanges } from "../../api/watch.js";
import { cancelTask } from "../../core/commands/tasks.js";
import type { TaskRow } from "../../core/fleet/rows.js";
import { TaskService } from "../../gen/caproute/v1/task_pb.js";
import { accessibleTask, findTask, ownsTree } from "./access.js";
import { assignmentStreams } from "./assignments.js";
import { complete, decline } from "./complete.js";
import { dispatchTask } from "./dispatch.js";
import { listTasks } from "./listing.js";
import { madeMessage, presentMessage, presentMessages } from "./message.js";
import { readPayload } from "./payload.js";
import { retryTask } from "./retry.js";

export function taskService(context: Context): Rpc[] {
  const { engine } = context;
  const watchEnds = watchChanges(context, ({ table, key, row }) =>
    table === "task" && row?.endTime ? key : undefined,
  );

  async function waitForEnd(id: string, maxWait: number, call: Call): Promise<TaskRow> {
    if (maxWait === 0) return findTask(context, id, call);
    const deadline = performance.now() + maxWait;
    const ends = watchEnds(call, id);
    try {
      for (;;) {
        const task = await findTask(context, id, call);
        const left = deadline - performance.now();
        if (task.endTime !== null || left <= 0) return task;
        await ends.next(left + 1);
        ends.checkOpen();
      }
    } finally {
      ends.end();
    }
  }

  return implement(TaskService, {
    dispatch: {
      roles: WORKERS,
      handle: async (request, call) => madeMessage(context, await dispatchTask(context, request, call), call),
    },
    getTask: {
      roles: EVERYONE,
      async handle(request, call) {
        const id = idOf(request.taskId, "task_id");
        const found = await waitForEnd(id, millisOf(request.maxWait, "max_wait", 0, DAY) ?? 0, call);
        const payload = seesPayloads(call.caller) ? await readPayload(context, call, id) : {};
        const [task] = await presentMessages(context, [found], call, payload);
        return { task };
      },
    },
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
