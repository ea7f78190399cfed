import type { JsonObject, MessageInitShape } from "@bufbuild/protobuf";
import { seesPayloads } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { DAY, idOf, millisOf } from "../../api/fields.js";
import { fitting } from "../../api/page-bytes.js";
import { type Call, EVERYONE, type Handlers } from "../../api/service.js";
import { type News, watchChanges } from "../../api/watch.js";
import type { TaskRow } from "../../core/fleet/rows/work.js";
import { invalid } from "../../core/rejection.js";
import { TaskSchema, type TaskService, type WatchResultsResponseSchema } from "../../gen/caproute/v1/task_pb.js";
import { TaskEntity } from "../../store/entities/work.js";
import { rowsWithIds } from "../../store/scan.js";
import { readCheckpoints } from "../../store/task-events/read.js";
import { owns } from "../leases/access.js";
import { accessibleTask, findTask, mayReadTask } from "./access.js";
import { presentMessages, type TaskMessage } from "./message.js";
import { readPayloads } from "./stored-payloads.js";

/** A message holds this many tasks at most, and past its first, this many characters of their payloads. */
const MOST_TASKS = 128;
const MOST_CHARACTERS = 128 * 1_024;
/** So many of the largest tasks are a few megabytes. */
const MOST_READ = 32;

type Results = MessageInitShape<typeof WatchResultsResponseSchema>;

function endedIn({ changes }: News): TaskRow[] {
  return changes.flatMap(({ table, row }) => (table === "task" && row ? row : []));
}

/** The RPCs that wait for tasks to end. */
export function resultHandlers(context: Context) {
  const { engine, limits } = context;
  const watchEnds = watchChanges(context, ({ table, key, row }) =>
    table === "task" && row?.endTime ? key : undefined,
  );

  /** The first of these tasks with its payloads, and as many after it as one message takes. */
  async function inFull(tasks: readonly TaskRow[], call: Call): Promise<TaskMessage[]> {
    const payloads = seesPayloads(call.caller) ? await readPayloads(context, call, tasks, MOST_CHARACTERS) : undefined;
    const messages = await presentMessages(context, tasks.slice(0, payloads?.length), call, payloads);
    return messages.length === 1 ? messages : messages.slice(0, Math.max(1, fitting(TaskSchema, messages).length));
  }

  /** Not for the owner of a task above: any attempt may have stored it, also one on a group that is hidden from them. */
  async function checkpointOf(task: TaskRow, call: Call): Promise<JsonObject | undefined> {
    if (!owns(call.caller, task) || task.attempts.length === 0) return undefined;
    const text = (await readCheckpoints(context.database.for(call), call.namespace, [task.id])).get(task.id);
    return text === undefined ? undefined : JSON.parse(text);
  }

  async function waitForEnd(id: string, maxWait: number, call: Call): Promise<TaskRow> {
    if (maxWait === 0) return findTask(context, id, call);
    const deadline = performance.now() + maxWait;
    const ends = watchEnds(call, id);
    try {
      for (;;) {
        const task = await findTask(context, id, call);
        const left = deadline - performance.now();
        if (task.endTime !== null || left <= 0) return task;
        const [ended] = endedIn(await ends.next(left + 1));
        if (ended) return accessibleTask(ended, id, call.caller, mayReadTask);
        ends.checkOpen();
      }
    } finally {
      ends.end();
    }
  }

  async function* send(tasks: readonly TaskRow[], call: Call): AsyncIterable<Results> {
    for (let at = 0; at < tasks.length; ) {
      const messages = await inFull(tasks.slice(at, at + MOST_TASKS), call);
      at += messages.length;
      yield { tasks: messages };
    }
  }

  /** Sends those that have ended already, and the ids of those that the caller cannot wait for. It always sends something. */
  async function* catchUp(pending: Set<string>, call: Call): AsyncIterable<Results> {
    const { namespace, caller } = call;
    const isOpen = (task: TaskRow | undefined): boolean => task !== undefined && mayReadTask(caller, task);
    const over = await engine.read(
      namespace,
      (fleet) => [...pending].filter((id) => !isOpen(fleet.tasks.get(id))),
      caller,
    );
    for (const id of over) pending.delete(id);
    const unknown = new Set(over);
    for (let at = 0; at < over.length; at += MOST_READ) {
      const ids = over.slice(at, at + MOST_READ);
      const rows = await rowsWithIds<TaskRow>(context.database.for(call), namespace, TaskEntity, ids);
      yield* send(
        rows.filter((task) => task.endTime !== null && mayReadTask(caller, task) && unknown.delete(task.id)),
        call,
      );
    }
    if (unknown.size > 0 || over.length === 0) yield { unknownTaskIds: [...unknown] };
  }

  return {
    getTask: {
      roles: EVERYONE,
      async handle(request, call) {
        const id = idOf(request.taskId, "task_id");
        const found = await waitForEnd(id, millisOf(request.maxWait, "max_wait", 0, DAY) ?? 0, call);
        const [task] = await inFull([found], call);
        return { task, checkpoint: request.withCheckpoint ? await checkpointOf(found, call) : undefined };
      },
    },
    watchResults: {
      roles: EVERYONE,
      async *handle({ taskIds, maxWait }, call) {
        if (taskIds.length === 0 || taskIds.length > limits.batchSize)
          throw invalid("task_ids", `has ${taskIds.length} entries; give 1 to ${limits.batchSize}`);
        const deadline = performance.now() + (millisOf(maxWait, "max_wait", 0, DAY) ?? 0);
        const pending = new Set(taskIds.map((id, at) => idOf(id, `task_ids[${at}]`)));
        const ends = watchEnds(call, ...pending);
        try {
          yield* catchUp(pending, call);
          while (pending.size > 0 && performance.now() < deadline) {
            const news = await ends.next(deadline - performance.now() + 1);
            const ended = endedIn(news);
            yield* send(
              ended.filter((task) => mayReadTask(call.caller, task) && pending.delete(task.id)),
              call,
            );
            if (pending.size > 0) ends.checkOpen();
            // An assignee loses sight of a task whose last attempt was another's.
            if (news.reloaded || ended.some(({ id }) => pending.has(id))) yield* catchUp(pending, call);
          }
        } finally {
          ends.end();
        }
      },
    },
  } satisfies Partial<Handlers<typeof TaskService>>;
}
