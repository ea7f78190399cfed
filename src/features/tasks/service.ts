import { normaliseRequirement } from "../../core/capability/normalise.js";
import { cancelTask } from "../../core/commands/tasks.js";
import type { TaskRow } from "../../core/fleet/rows.js";
import { type ListTasksRequest, TaskService, TaskState, TaskStateSchema } from "../../gen/caproute/v1/task_pb.js";
import { TaskEntity } from "../../turn/entities.js";
import { seesPayloads } from "../caller.js";
import type { Context } from "../context.js";
import { DAY, enumName, idOf, ifSet, millisOf } from "../fields.js";
import { owns } from "../leases/access.js";
import { contains, workFilters } from "../leases/filters.js";
import { pagerOf } from "../paging.js";
import { AGENTS, type Call, EVERYONE, implement, type Rpc, WORKERS } from "../service.js";
import { storedPage } from "../stored-page.js";
import { watchChanges } from "../watch.js";
import { accessibleTask, findTask } from "./access.js";
import { assignmentStreams } from "./assignments.js";
import { complete } from "./complete.js";
import { dispatchCommand } from "./dispatch.js";
import { taskMessage, withPresentReason } from "./message.js";
import { readPayload } from "./payload.js";
import { answerForStarters } from "./starter.js";

function filtersOf(request: ListTasksRequest, call: Call): object[] {
  const filters = workFilters(request, call);
  const rootId = ifSet(request.rootTaskId, "root_task_id", idOf);
  const capability = ifSet(request.capability, "capability", normaliseRequirement);
  if (request.state !== TaskState.UNSPECIFIED) {
    const state = enumName<typeof TaskState>(TaskStateSchema, request.state, "state");
    filters.push(state === "QUEUED" || state === "RUNNING" ? { state, endTime: null } : { state });
  }
  if (rootId) filters.push({ rootId });
  if (capability) filters.push(contains("route", { requirements: [capability] }));
  return filters;
}

export function taskService(context: Context): Rpc[] {
  const { turns } = context;
  const watchEnds = watchChanges(context, ({ table, key, row }) =>
    table === "task" && row?.endTime ? key : undefined,
  );
  answerForStarters(context);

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

  async function withPresentReasons(
    tasks: readonly TaskRow[],
    { namespace, caller }: Call,
  ): Promise<readonly TaskRow[]> {
    if (tasks.every(({ state }) => state !== "QUEUED")) return tasks;
    return turns.read(namespace, (fleet) => tasks.map((task) => withPresentReason(task, fleet, caller)));
  }

  return implement(TaskService, {
    dispatch: {
      roles: WORKERS,
      handle: async (request, call) => ({
        task: taskMessage(
          await turns.submit(call.namespace, await dispatchCommand(context, request, call)),
          call.caller,
        ),
      }),
    },
    getTask: {
      roles: EVERYONE,
      async handle(request, call) {
        const id = idOf(request.taskId, "task_id");
        const found = await waitForEnd(id, millisOf(request.maxWait, "max_wait", 0, DAY) ?? 0, call);
        const [task = found] = await withPresentReasons([found], call);
        return {
          task: taskMessage(
            task,
            call.caller,
            seesPayloads(call.caller) ? await readPayload(context, call.namespace, id) : {},
          ),
        };
      },
    },
    listTasks: {
      roles: EVERYONE,
      async handle(request, call) {
        const listing = {
          namespace: call.namespace,
          pager: pagerOf(request, "tasks"),
          filters: filtersOf(request, call),
        };
        const { items, nextPageToken } = await storedPage(context, TaskEntity, { ...listing, first: "newest" });
        return {
          tasks: (await withPresentReasons(items, call)).map((task) => taskMessage(task, call.caller)),
          nextPageToken,
        };
      },
    },
    cancelTask: {
      roles: WORKERS,
      handle(request, { namespace, caller }) {
        const id = idOf(request.taskId, "task_id");
        return turns.submit(namespace, {
          lookups: () => [{ entity: TaskEntity, by: { property: "id", values: [id] } }],
          run: ({ draft }) => ({
            task: taskMessage(
              cancelTask(draft, accessibleTask(draft.task(id), id, caller, owns), caller.principal),
              caller,
            ),
          }),
        });
      },
    },
    watchAssignments: { roles: AGENTS, handle: assignmentStreams(context) },
    completeTask: {
      roles: AGENTS,
      handle: async (request, call) => ({ task: taskMessage(await complete(context, request, call), call.caller) }),
    },
  });
}
