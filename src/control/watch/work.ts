// What watchers are told of leases, waiters and tasks. There is a notice or more for every piece of work, so each holds
// only what can change later. The rest, and all of an ended lease or task, is read from its row, which is kept for a day.
import { isRestricted } from "../../api/caller.js";
import { readInParts } from "../../api/read-in-parts.js";
import { EVERYONE } from "../../api/service.js";
import type { Route, Terms } from "../../core/fleet/rows/request.js";
import type { Change } from "../../core/fleet/rows/tables.js";
import type { LeaseRow, TaskRow, WaiterRow } from "../../core/fleet/rows/work.js";
import { waitReason } from "../../core/routing/wait-reason.js";
import { mapInSlices } from "../../core/slices.js";
import { mayRead, owns } from "../../scheduling/leases/access.js";
import { asSeenBy, chainAsSeenBy } from "../../scheduling/leases/assignee-view.js";
import { leaseMessage, waiterMessage } from "../../scheduling/leases/message.js";
import { mayReadTask } from "../../scheduling/tasks/access.js";
import { presentMessages } from "../../scheduling/tasks/message.js";
import type { Notice } from "../../store/watch-log/notice.js";
import type { Kind, WorkRows } from "./kind.js";

/** Unset once it has ended. */
type LeaseThen = readonly [expireTime: number, ttl: number] | undefined;

/** A task's waiter has its task's route. One that has left has only its owner. */
type WaiterThen = readonly [
  owner: string,
  times?: readonly [create: number, start: number | null, expire: number],
  call?: { readonly route: Route; readonly priority: number | undefined },
];

interface TaskThen {
  /** How many of its attempts had ended. Unset once the task has. */
  readonly past?: number;
  /** The lease under which it ran. */
  readonly lease?: string;
  readonly queued?: readonly [outcome: TaskRow["outcome"], readyTime: number | null, reason: string];
  readonly retriedBy?: string;
  /** The group that it has just left, which may no longer be able to read it. */
  readonly left?: string;
}

function leaseNotice(before: LeaseRow | null, { id, state, expireTime, ttl }: LeaseRow): Notice<LeaseThen> | undefined {
  const action = before ? "~" : "+";
  if (state !== "ACTIVE") return ["lease", action, id];
  if (before?.expireTime === expireTime && before.ttl === ttl) return undefined;
  return ["lease", action, id, [expireTime, ttl]];
}

function waiterNotice(before: WaiterRow | null, row: WaiterRow): Notice<WaiterThen> | undefined {
  const { id, route, terms, createTime, startTime, expireTime } = row;
  if (before?.createTime === createTime && before.startTime === startTime && before.expireTime === expireTime)
    return undefined;
  const times = [createTime, startTime, expireTime] as const;
  const { owner, priority, taskId } = terms;
  return ["waiter", before ? "~" : "+", id, taskId ? [owner, times] : [owner, times, { route, priority }]];
}

function taskNotice(before: TaskRow | null, row: TaskRow): Notice<TaskThen> {
  const { id, attempts, leaseId, endTime } = row;
  const action = before ? "~" : "+";
  const left = before?.group && before.group !== row.group ? before.group : undefined;
  if (endTime !== null) return ["task", action, id, { left }];
  if (leaseId !== null) return ["task", action, id, { past: attempts.length - 1, lease: leaseId, left }];
  return ["task", action, id, { past: attempts.length, queued: [row.outcome, row.readyTime, row.reason], left }];
}

export function workNotice({ table, key, before, row }: Change): Notice | undefined {
  if (table === "lease") return row ? leaseNotice(before, row) : undefined;
  if (table === "task") return row ? taskNotice(before, row) : undefined;
  if (table !== "waiter") return undefined;
  return row ? waiterNotice(before, row) : ["waiter", "-", key, [before?.terms.owner]];
}

const ANY_COPY = (): boolean => true;
const hasEnded = ({ endTime }: LeaseRow | TaskRow): boolean => endTime !== null;

const LIVE = { state: "ACTIVE", endTime: null, endCode: null, endReason: null, result: null } as const;

export const leaseKind: Kind<LeaseThen> = {
  readers: EVERYONE,
  needs: ([, , id, live], need) => need("lease", id, live ? ANY_COPY : hasEnded),
  show(notices, { context, asker: { namespace, caller }, rows }) {
    const fleet = context.engine.peek(namespace);
    return notices.map(([, , id, live]) => {
      const row = rows.lease.get(id) as LeaseRow;
      if (!mayRead(caller, row)) return undefined;
      const then = live ? { ...row, ...LIVE, expireTime: live[0], ttl: live[1] } : row;
      return leaseMessage(asSeenBy(caller, then, fleet));
    });
  },
};

export const waiterKind: Kind<WaiterThen> = {
  readers: EVERYONE,
  needs([, , id, then], need) {
    const [, times, call] = then ?? [""];
    if (times && !call) need("task", id, ANY_COPY);
  },
  async show(notices, { context, asker, rows }) {
    const { caller } = asker;
    const restricted = isRestricted(caller);
    const isVisible = ([, , , [owner] = [""]]: Notice<WaiterThen>) => !restricted || owns(caller, { terms: { owner } });
    if (!notices.some(isVisible)) return [];
    return readInParts(context, asker, (fleet) =>
      mapInSlices(notices, (notice) => {
        const [, , id, [owner, times, call] = [""]] = notice;
        if (!isVisible(notice)) return undefined;
        if (!times) return null;
        const [createTime, startTime, expireTime] = times;
        const { route, terms }: { route: Route; terms: Terms } = call
          ? { route: call.route, terms: { owner, priority: call.priority } }
          : (rows.task.get(id) as TaskRow);
        const present = fleet.queue.waiters.get(id);
        const reason = present ? waitReason(fleet, present, restricted) : "";
        return waiterMessage(
          { id, terms, createTime, startTime, expireTime },
          chainAsSeenBy(caller, route, fleet),
          reason,
        );
      }),
    );
  },
};

function taskAsItWas([, , id, { past, lease, queued, retriedBy } = {}]: Notice<TaskThen>, rows: WorkRows): TaskRow {
  const row = rows.task.get(id) as TaskRow;
  if (past === undefined) return { ...row, retriedBy: retriedBy ?? null };
  const live = { ...row, error: null, endTime: null, retriedBy: null, attempts: row.attempts.slice(0, past) };
  if (queued) {
    const [outcome, readyTime, reason] = queued;
    return {
      ...live,
      state: "QUEUED",
      outcome,
      readyTime,
      reason,
      leaseId: null,
      agent: null,
      group: null,
      matched: [],
    };
  }
  const { id: leaseId, agent, group, matched, reason, createTime } = rows.lease.get(lease ?? "") as LeaseRow;
  const attempts = [...live.attempts, { leaseId, agent, startTime: createTime }];
  return { ...live, state: "RUNNING", outcome: "GRANTED", leaseId, agent, group, matched, reason, attempts };
}

export const taskKind: Kind<TaskThen> = {
  readers: EVERYONE,
  needs([, , id, { past, lease } = {}], need) {
    const hasPast = (row: TaskRow): boolean => past === 0 || row.attempts[(past ?? 0) - 1]?.endTime !== undefined;
    need("task", id, past === undefined ? hasEnded : hasPast);
    if (lease) need("lease", lease, ANY_COPY);
  },
  async show(notices, { context, asker, rows }) {
    const { caller } = asker;
    const tasks = notices.map((notice) => taskAsItWas(notice, rows));
    const readable = tasks.filter((task) => mayReadTask(caller, task));
    const messages = await presentMessages(context, readable, asker);
    let next = 0;
    return tasks.map((task, at) => {
      if (task === readable[next]) return messages[next++];
      const group = notices[at]?.[3]?.left;
      return group && mayReadTask(caller, { ...task, group }) ? null : undefined;
    });
  },
};
