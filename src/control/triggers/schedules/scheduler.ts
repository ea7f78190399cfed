import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "../../../api/context.js";
import { SECOND } from "../../../api/fields.js";
import { toMillis } from "../../../store/sql.js";
import { fireSchedules } from "./fire.js";

const MINUTE = 60 * SECOND;
/** The pause doubles between these while nothing fires. It bounds the wait for a retry, or after a jump of the clock. */
const LEAST_PAUSE = 250;
const MOST_PAUSE = 10 * SECOND;
const MOST_PER_COMMIT = 100;
const BYTES_PER_COMMIT = 2 * 1024 * 1024;
const MOST_PER_ROUND = 500;
/** Each holds a connection, which calls need too. */
const MOST_NAMESPACES_AT_ONCE = 4;

const NEXT = `select ${toMillis("now()")} as now, ${toMillis("min(next_time)")} as "nextTime" from schedule`;

/** Namespaces take turns for a round's places, so that one's backlog holds up no other. */
const DUE = `select namespace, id from (
    select namespace, id, next_time, row_number() over queue as place,
      sum(octet_length(input)) over queue - octet_length(input) as bytes_ahead
    from schedule where next_time <= now() and namespace <> all($1)
    window queue as (partition by namespace order by next_time, id)) due
  where place <= $2 and bytes_ahead < $3 order by place, next_time limit $4`;

/**
 * How long until a schedule can next be due. One that is made meanwhile, on any replica, needs no signal: every cron
 * time is a whole minute. The look for those comes a little late, to see one that was committed as the minute turned.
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
  let alarm = new AbortController();
  stopping.addEventListener("abort", () => alarm.abort(), { once: true });
  const failed = (err: unknown, namespace?: string): void =>
    log.warn({ namespace, err }, "schedules could not fire; they will try again");

  async function fire(namespace: string, ids: string[]): Promise<void> {
    try {
      await fireSchedules(context, namespace, ids);
      // The namespace may have more that are due.
      pause = LEAST_PAUSE;
      alarm.abort();
    } catch (err) {
      failed(err, namespace);
    }
    busy.delete(namespace);
  }

  async function fireDue(): Promise<void> {
    const bounds = [[...busy.keys()], MOST_PER_COMMIT, BYTES_PER_COMMIT, MOST_PER_ROUND];
    const due = new Map<string, string[]>();
    for (const { namespace, id } of await database.query<{ namespace: string; id: string }>(DUE, bounds))
      due.set(namespace, [...(due.get(namespace) ?? []), id]);
    for (const [namespace, ids] of due) {
      if (busy.size >= MOST_NAMESPACES_AT_ONCE) await Promise.race(busy.values());
      if (stopping.aborted || engine.refusal) return;
      busy.set(namespace, fire(namespace, ids));
    }
  }

  /** Starts what is due, and says how long to sleep. */
  async function round(): Promise<number> {
    if (engine.refusal) return LEAST_PAUSE;
    try {
      const [clock] = await database.query<{ now: number; nextTime: number | null }>(NEXT, []);
      if (!clock) return pause;
      if (clock.nextTime !== null && clock.nextTime <= clock.now) await fireDue();
      return Math.min(pause, timeToNextRun(clock.now, clock.nextTime));
    } catch (err) {
      failed(err);
      return pause;
    }
  }

  while (!stopping.aborted) {
    alarm = new AbortController();
    if (await sleep(await round(), true, { signal: alarm.signal }).catch(() => false))
      pause = Math.min(2 * pause, MOST_PAUSE);
  }
  await Promise.all(busy.values());
}

/** Fires due schedules until the replica stops. Every replica does, and the first to get a namespace's lock wins. */
export function startScheduler(context: Context): void {
  context.finishBeforeClosing(repeat(context));
}
