import type { MessageInitShape } from "@bufbuild/protobuf";
import { seesPayloads } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { WATCHER_BYTES } from "../../api/endpoint.js";
import { HOUR, idOf, SECOND } from "../../api/fields.js";
import type { Call } from "../../api/service.js";
import { type Watch, watchChanges } from "../../api/watch.js";
import type { Change } from "../../core/fleet/rows/tables.js";
import type { TaskRow } from "../../core/fleet/rows/work.js";
import type { WatchTaskRequest, WatchTaskResponseSchema } from "../../gen/caproute/v1/task_pb.js";
import { type Events, type Position, readEvents } from "../../store/task-events/read.js";
import { findTask, mayReadEvents, taskNotFound } from "./access.js";
import type { EventFeed } from "./event-feed.js";
import { presentMessages, type TaskMessage } from "./message.js";
import { readPayloads } from "./stored-payloads.js";
import { cursorOf, END, nextState, type Point, pointOf, queuedAfter, type StateChange } from "./timeline.js";

const KEEPALIVE = 10 * SECOND;

type Update = MessageInitShape<typeof WatchTaskResponseSchema>;

function topicOf({ table, key, before, row }: Change): string | undefined {
  return table === "task" && (before?.state !== row?.state || before?.leaseId !== row?.leaseId) ? key : undefined;
}

/** A row's events with their numbers. They are cut out one by one, since a list of tiny ones takes ten times their text. */
function* numbered(lines: string, last: number): Iterable<[number, string]> {
  let count = last;
  for (let at = lines.indexOf("\n"); at >= 0; at = lines.indexOf("\n", at + 1)) count--;
  for (const [event] of lines.matchAll(/[^\n]+/g)) yield [count++, event];
}

/** One watcher. It reads the next few events only when its client has taken the last, so nothing piles up for it. */
class TaskStream {
  #spokeAt = -Infinity;

  constructor(
    private readonly context: Context,
    private readonly call: Call,
    private readonly id: string,
    private point: Point,
    private readonly watch: Watch,
    private readonly feed: EventFeed,
  ) {}

  async *updates(): AsyncIterable<Update> {
    const { context, call, id } = this;
    try {
      for (;;) {
        const task = await findTask(context, id, call);
        call.exchange.park();
        const [present = {}] = await presentMessages(context, [task], call);
        const readsEvents = seesPayloads(call.caller) && !present.hidden;
        for (let next = nextState(task, present, this.point); next; next = nextState(task, present, this.point)) {
          if (readsEvents && (task.attempts.length > 0 || this.point.leaseId !== ""))
            yield* this.#sendStored(task, next.point);
          yield await this.#enter(task, next);
        }
        if (task.endTime !== null) return;
        yield* this.#follow(task, readsEvents && task.leaseId === this.point.leaseId);
      }
    } finally {
      this.watch.end();
    }
  }

  get #position(): Position {
    return { namespace: this.call.namespace, taskId: this.id, ...this.point };
  }

  #message(attempt: number, update?: Update["update"]): Update {
    this.watch.checkOpen();
    this.#spokeAt = performance.now();
    return { cursor: cursorOf(this.id, this.point), attempt, update } as Update;
  }

  async #enter(row: TaskRow, { point, attempt, task }: StateChange): Promise<Update> {
    const value = point === END && seesPayloads(this.call.caller) ? await this.#withPayloads(row) : task;
    this.point = point;
    return this.#message(attempt, { case: "task", value });
  }

  async #withPayloads(task: TaskRow): Promise<TaskMessage> {
    const { context, call } = this;
    // Upkeep deletes a task's events before the task, so those that were sent may not have been all.
    if (context.engine.now - (task.endTime ?? Infinity) > context.limits.historyHours * HOUR)
      throw taskNotFound(task.id);
    const [message = {}] = await presentMessages(context, [task], call, await readPayloads(context, call, [task]));
    return message;
  }

  /** Sends the stored events that come before a point. */
  async *#sendStored(task: TaskRow, until: Point): AsyncIterable<Update> {
    for (let isDone = false; !isDone; ) {
      const rows = await readEvents(this.context.database.for(this.call), this.#position, until);
      isDone = rows.length === 0;
      yield* this.#send(task, rows);
    }
  }

  async *#send(task: TaskRow, rows: readonly Events[]): AsyncIterable<Update> {
    const readable = new Map<string, boolean>();
    for (const { leaseId, last, attempt, group, lines } of rows) {
      if (!readable.has(group)) readable.set(group, await mayReadEvents(this.context, this.call, task, group));
      const skipped = leaseId === this.point.leaseId ? this.point.count : 0;
      for (const [count, event] of readable.get(group) ? numbered(lines, last) : []) {
        if (count <= skipped) continue;
        this.point = { leaseId, count };
        yield this.#message(attempt, { case: "event", value: JSON.parse(event) });
      }
      this.point = { leaseId, count: last };
    }
    if (rows.length > 0 && this.#isSilent) yield this.#message(0);
  }

  get #isSilent(): boolean {
    return performance.now() - this.#spokeAt >= KEEPALIVE - 1;
  }

  /** Sends the running attempt's events as they come, until the task may have changed. */
  async *#follow(task: TaskRow, withEvents: boolean): AsyncIterable<Update> {
    const { context, watch } = this;
    for (;;) {
      if (this.#isSilent) yield this.#message(0);
      let heard: readonly Events[] | undefined;
      const hear = (rows: readonly Events[]): void => {
        heard = rows;
        watch.wake();
      };
      const stopWaiting = withEvents ? this.feed.wait(this.#position, hear) : undefined;
      const news = await watch.next(Math.max(0, this.#spokeAt + KEEPALIVE - performance.now())).finally(stopWaiting);
      watch.checkOpen();
      // Cut off from the database, this replica hears of nothing that others store.
      if (!context.engine.ready) throw context.engine.refusal;
      if (news.reloaded || news.changes.length > 0) return;
      if (heard)
        yield* heard.length > 0 ? this.#send(task, heard) : this.#sendStored(task, queuedAfter(this.point.leaseId));
    }
  }
}

export function taskStreams(
  context: Context,
  feed: EventFeed,
): (request: WatchTaskRequest, call: Call) => AsyncIterable<Update> {
  const watch = watchChanges(context, topicOf);
  return async function* ({ taskId, after }, call) {
    const id = idOf(taskId, "task_id");
    const point = pointOf(id, after);
    call.exchange.reserveWait(WATCHER_BYTES);
    yield* new TaskStream(context, call, id, point, watch(call, id), feed).updates();
  };
}
