import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "../../../api/context.js";
import { SECOND } from "../../../api/fields.js";
import type { Engine } from "../../../engine/engine.js";
import { DELETED_NAMES } from "../../../store/deletion.js";
import { toMillis } from "../../../store/sql.js";
import { fireSchedules } from "./fire.js";

const MINUTE = 60 * SECOND;
/** While a run is overdue or the database fails, the pause before the next try doubles between these. */
const LEAST_PAUSE = 250;
const MOST_PAUSE = 10 * SECOND;
const MOST_PER_COMMIT = 100;
const BYTES_PER_COMMIT = 2 * 1024 * 1024;
const MOST_PER_ROUND = 500;
/** Each holds a connection, which calls need too. */
const MOST_NAMESPACES_AT_ONCE = 4;

interface Next {
  readonly now: number;
  readonly nextTime: number | null;
}

const NEXT = `select ${toMillis("now()")} as now, ${toMillis("min(next_time)")} as "nextTime" from schedule`;

/** Namespaces take turns for a round's places, so that one's backlog holds up no other. */
const DUE = `select namespace, id from (
    select namespace, id, next_time, row_number() over queue as place,
      sum(octet_length(input)) over queue - octet_length(input) as bytes_ahead
    from schedule where next_time <= now() and namespace <> all($1) and namespace not in (${DELETED_NAMES})
    window queue as (partition by namespace order by next_time, id)) due
  where place <= $2 and bytes_ahead < $3 order by place, next_time limit $4`;

/** What ends each scheduler's sleep. By engine, since one process may run several replicas. */
const alarms = new WeakMap<Engine, AbortController>();

/** Has this replica look for the next run again. A schedule whose commit was slow may be due already. */
export function wakeScheduler(engine: Engine): void {
  alarms.get(engine)?.abort();
}

/**
 * How long until a schedule can next be due. One that another replica makes meanwhile needs no signal: every cron time
 * is a whole minute. The look for those comes a little late, to see one that was committed as the minute turned.
 */
export function timeToNextRun(now: number, nextTime: number | null): number {
  const toNextMinute = MINUTE - ((now - LEAST_PAUSE) % MINUTE);
  return nextTime !== null && nextTime > now ? Math.min(nextTime - now, toNextMinute) : toNextMinute;
}

async function repeat(context: Context): Promise<void> {
  const { database, engine, log, stopping } = context;
  /** A namespace whose commit is slow is left out of later rounds, which do not wait for it. */
  const busy = new Map<string, Promise<void>>();
  let pause = LEAST_PAUSE;
  stopping.addEventListener("abort", () => wakeScheduler(engine), { once: true });
  const failed = (err: unknown, namespace?: string): void =>
    log.warn({ namespace, err }, "schedules could not fire; they will try again");

  async function fire(namespace: string, ids: string[]): Promise<void> {
    try {
      await fireSchedules(context, namespace, ids);
      // The namespace may have more that are due.
      pause = LEAST_PAUSE;
      wakeScheduler(engine);
    } catch (err) {
      failed(err, namespace);
    }
    busy.delete(namespace);
  }

  async function fireDue(): Promise<void> {
    const bounds = [[...busy.keys()], MOST_PER_COMMIT, BYTES_PER_COMMIT, MOST_PER_ROUND];
    const due = new Map<string, string[]>();
    for (const { namespace, id } of await database
      .forJob("schedules")
      .query<{ namespace: string; id: string }>(DUE, bounds))
      due.set(namespace, [...(due.get(namespace) ?? []), id]);
    for (const [namespace, ids] of due) {
      if (busy.size >= MOST_NAMESPACES_AT_ONCE) await Promise.race(busy.values());
      if (stopping.aborted || engine.refusal) return;
      busy.set(namespace, fire(namespace, ids));
    }
  }

  function backOff(): number {
    const millis = pause;
    pause = Math.min(2 * pause, MOST_PAUSE);
    return millis;
  }

  /** Starts what is due, and says how long to sleep. */
  async function round(): Promise<number> {
    if (engine.refusal) return LEAST_PAUSE;
    try {
      const [{ now, nextTime }] = (await database.forJob("schedules").query<Next>(NEXT, [])) as [Next];
      if (nextTime === null || nextTime > now) {
        pause = LEAST_PAUSE;
        return timeToNextRun(now, nextTime);
      }
      await fireDue();
      return Math.min(backOff(), timeToNextRun(now, nextTime));
    } catch (err) {
      failed(err);
      return backOff();
    }
  }

  while (!stopping.aborted) {
    const alarm = new AbortController();
    alarms.set(engine, alarm);
    await sleep(await round(), undefined, { signal: alarm.signal }).catch(() => undefined);
  }
  await Promise.all(busy.values());
}

/** Fires due schedules until the replica stops. Every replica does, and the first to get a namespace's lock wins. */
export function startScheduler(context: Context): void {
  context.finishBeforeClosing(repeat(context));
}
