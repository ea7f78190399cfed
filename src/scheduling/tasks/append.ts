import { checkEach, rejectionIn, resultOf } from "../../api/batch-rpc.js";
import { groupOf } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { idOf } from "../../api/fields.js";
import { AGENTS, type Call, type Handlers } from "../../api/service.js";
import { leaseEnded } from "../../core/commands/hold-lease.js";
import type { Limits } from "../../core/limits.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { countOf } from "../../core/words.js";
import {
  type AppendTaskEventsRequest,
  AppendTaskEventsRequestSchema,
  type TaskService,
} from "../../gen/caproute/v1/task_pb.js";
import type { Append, Found, NewRow } from "../../store/task-events/append.js";
import { ROW_BYTES } from "../../store/task-events/read.js";
import { leaseNotFound } from "../leases/access.js";
import type { EventFeed } from "./event-feed.js";
import { eventWriter } from "./event-writer.js";
import { payloadText } from "./payload.js";

/** A checked AppendTaskEvents, with its payloads as JSON. */
interface Appending extends Pick<Append, "leaseId" | "offset" | "checkpoint" | "checkpointNumber"> {
  readonly events: readonly string[];
}

function appendingOf(request: AppendTaskEventsRequest, limits: Limits): Appending {
  const { offset, checkpoint, checkpointNumber } = request;
  if (offset < 0) throw invalid("offset", `is ${offset}; give the number of events that this attempt sent before`);
  if (checkpointNumber < 0) throw invalid("checkpoint_number", `is ${checkpointNumber}; count from 1`);
  return {
    leaseId: idOf(request.leaseId, "lease_id"),
    offset,
    events: request.events.map((event, at) => payloadText(event, `events[${at}]`, limits)),
    checkpoint: checkpoint && payloadText(checkpoint, "checkpoint", limits),
    checkpointNumber,
  };
}

function rowsOf(events: readonly string[], offset: number): NewRow[] {
  const rows: NewRow[] = [];
  let [first, bytes, rowBytes] = [0, 0, 0];
  function close(end: number): void {
    if (end > first) rows.push({ last: offset + end, bytes, lines: events.slice(first, end).join("\n") });
    [first, rowBytes] = [end, 0];
  }
  for (const [at, event] of events.entries()) {
    const size = Buffer.byteLength(event);
    if (rowBytes + size > ROW_BYTES) close(at);
    bytes += size;
    rowBytes += size + 1;
  }
  close(events.length);
  return rows;
}

function refusalOf(found: Found, { offset, end }: Append, limits: Limits): Rejection | undefined {
  const { id, count } = found;
  if (found.taskId === null) return invalid("lease_id", `${id} runs no task, so it has no events`);
  if (found.state !== "ACTIVE") return leaseEnded(found, "nothing more is stored for this attempt");
  if (offset > count)
    return new Rejection(
      "EVENT_GAP",
      `offset is ${offset}, but the attempt has ${countOf(count, "event")}; send those from offset ${count} first`,
      { field: "offset", eventCount: String(count) },
    );
  if (offset < count || found.isStored) return undefined;
  const [limit, unit, flag] =
    end > limits.eventsPerAttempt
      ? [limits.eventsPerAttempt, "events", "--events-per-attempt"]
      : [limits.eventBytesPerAttempt, "bytes of events", "--event-bytes-per-attempt"];
  return new Rejection("EVENT_LIMIT", `an attempt may have ${limit} ${unit}; emit less, or raise ${flag}`, {
    limit: String(limit),
  });
}

export function appendHandlers(context: Context, feed: EventFeed) {
  const { engine, limits } = context;
  const write = eventWriter(context);

  async function store(appending: Appending, call: Call): Promise<{ eventCount: number }> {
    const { namespace, caller } = call;
    const { leaseId, offset, events, checkpoint, checkpointNumber } = appending;
    const rows = rowsOf(events, offset);
    const [end, bytes] = [offset + events.length, rows.at(-1)?.bytes ?? 0];
    const append = { leaseId, assignee: groupOf(caller), offset, end, bytes, rows, checkpoint, checkpointNumber };
    const found = await write(namespace, append);
    if (!found) throw leaseNotFound(leaseId);
    const refusal = refusalOf(found, append, limits);
    if (refusal) throw refusal;
    const { taskId, attempt, group, count, isStored } = found;
    if (isStored) {
      // Watchers read a large append by themselves, a row at a time.
      const stored = rows.length > 1 ? [] : rows.map(({ last, lines }) => ({ leaseId, last, attempt, group, lines }));
      if (taskId && end > offset) feed.publish({ namespace, taskId, leaseId, count }, stored);
      return { eventCount: end };
    }
    // A repeat. If later events are stored too, its checkpoint is out of date.
    if (count > end || (count === end && checkpoint === undefined)) return { eventCount: count };
    return store({ ...appending, offset: count, events: events.slice(count - offset) }, call);
  }

  /** Refuses an unknown namespace. An append needs nothing else of its memory. */
  async function checkNamespace({ namespace }: Call): Promise<void> {
    if (!engine.peek(namespace)) await engine.catchUp(namespace);
  }

  return {
    appendTaskEvents: {
      roles: AGENTS,
      async handle(request, call) {
        const appending = appendingOf(request, limits);
        await checkNamespace(call);
        return store(appending, call);
      },
    },
    batchAppendTaskEvents: {
      roles: AGENTS,
      batch: true,
      async handle({ requests }, call) {
        const leases = new Set<string>();
        const items = await checkEach(AppendTaskEventsRequestSchema, requests, { call, limits }, (request) => {
          const appending = appendingOf(request, limits);
          // Each would need a commit of its own.
          if (leases.has(appending.leaseId))
            throw invalid("lease_id", "is in this batch already; put an attempt's events in one request");
          leases.add(appending.leaseId);
          return appending;
        });
        await checkNamespace(call);
        const outcomes = items.map((item) => (item instanceof Rejection ? item : store(item, call).catch(rejectionIn)));
        return { results: (await Promise.all(outcomes)).map(resultOf) };
      },
    },
  } satisfies Partial<Handlers<typeof TaskService>>;
}
