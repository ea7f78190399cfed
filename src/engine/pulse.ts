import { setTimeout as sleep } from "node:timers/promises";
import { OUTAGE_AFTER } from "../core/commands/due.js";
import type { Rejection } from "../core/rejection.js";
import { MARKED_FULL, UNMARK_FULL } from "../store/postgres/room.js";
import { literal, textArray } from "../store/sql.js";
import { databaseUnavailable, isDiskFull } from "../store/unavailable.js";
import { LIVE_REPLICAS } from "./head.js";
import type { Store } from "./store.js";

const BEAT_MS = 500;
const POLL_MS = 100;
/** While calls here wait on what another replica may do. Polling, unlike LISTEN, also works behind PgBouncer. */
const FOLLOW_MS = 20;
const SILENCE_MS = 2_000;

export interface PulseReport {
  readonly namespace: string;
  readonly revision: number;
  readonly turnId: string;
  readonly due: boolean;
}

export interface PulseListener {
  loaded(): string[];
  followed(): string[];
  report(report: PulseReport): void;
  replicasLive(replicas: ReadonlySet<string>): void;
}

export interface Pulse {
  /** Set while the database is away. */
  readonly failure: Rejection | undefined;
  stop(): Promise<void>;
}

const IN_OUTAGE = `alive_time < clock_timestamp() - interval '${OUTAGE_AFTER} milliseconds'`;

function sayAlive(replica: string): string {
  return `insert into replica (id, seen_time) values (${literal(replica)}, clock_timestamp())
    on conflict (id) do update set seen_time = excluded.seen_time;`;
}

/**
 * Says that the namespaces with something pending could be written now. One that is locked, or already in an outage,
 * is passed over: its `alive_time` is the durable record from which grace is given.
 */
const SAY_WRITABLE = `update namespace set alive_time = clock_timestamp() where not ${MARKED_FULL} and name in (
  select name from namespace
  where due_time is not null and alive_time < clock_timestamp() - interval '${BEAT_MS / 2} milliseconds' and not ${IN_OUTAGE}
  for no key update skip locked);`;

const LOOK_AROUND = `select ${LIVE_REPLICAS} as replicas, ${MARKED_FULL} as "diskFull";`;

function poll(namespaces: readonly string[]): string {
  const due = `coalesce(due_time <= clock_timestamp() or due_time is not null and ${IN_OUTAGE}, false)`;
  return `select name as namespace, revision::float8, turn_id as "turnId", ${due} as due
    from namespace where ${due} or name = any(${textArray(namespaces)})`;
}

/** This replica's clockwork: it finds what is due or changed elsewhere, and notices when the database is away. */
export async function startPulse({ database, replica, log }: Store, listener: PulseListener): Promise<Pulse> {
  let [lastBeat, lastPoll, failures] = [-Infinity, -Infinity, 0];
  let failure: Rejection | undefined;
  let stopped = false;
  const { disk } = database;

  /** A full disk takes a beat long after it refuses a renewal. It must count as an outage all the same. */
  function beat(resumes: boolean): string {
    if (resumes) return `${UNMARK_FULL}; ${sayAlive(replica)}`;
    if (!disk.refusal) return sayAlive(replica) + SAY_WRITABLE;
    return database.embedded ? "" : sayAlive(replica);
  }

  async function tick(): Promise<void> {
    const now = performance.now();
    const beats = now - lastBeat >= BEAT_MS;
    const polls = now - lastPoll >= POLL_MS;
    const namespaces = polls ? listener.loaded() : listener.followed();
    if (!beats && !polls && (namespaces.length === 0 || database.embedded)) return;
    if (polls) lastPoll = now;
    const resumes = beats && disk.refusal !== undefined && disk.lookForRoom();
    const text = (beats ? beat(resumes) + LOOK_AROUND : "") + poll(namespaces);
    const results = await database
      .withSession((session) => session.run(text, SILENCE_MS))
      .catch((error: unknown) => {
        // Not even a beat fits on the disk, but reads may still work.
        if (!isDiskFull(error)) throw error;
      });
    if (beats) lastBeat = now;
    if (!results) return;
    if (failure) log.info("the database is back");
    [failure, failures] = [undefined, 0];
    if (beats) {
      const { replicas, diskFull } = results.at(-2)?.rows[0] ?? {};
      if (diskFull) disk.stopWrites(new Error("a replica has found it full"));
      else if (resumes) disk.resumeWrites();
      listener.replicasLive(new Set(replicas as string[]).add(replica));
    }
    for (const report of results.at(-1)?.rows ?? []) listener.report(report as unknown as PulseReport);
  }

  function fail(err: unknown): void {
    // One failure may be one bad connection.
    if (++failures !== 2) return;
    failure = databaseUnavailable(err);
    log.error({ err }, "the database is away; calls fail until it is back");
  }

  async function run(): Promise<void> {
    for (await sleep(FOLLOW_MS); !stopped; await sleep(FOLLOW_MS)) await tick().catch(fail);
  }

  await tick();
  const running = run();
  return {
    get failure() {
      return failure;
    },
    async stop() {
      stopped = true;
      await running;
      if (failure || disk.refusal) return;
      // Others would otherwise take three seconds to notice.
      await database
        .withSession((session) => session.run(`delete from replica where id = ${literal(replica)}`, SILENCE_MS))
        .catch((err: unknown) => log.debug({ err }, "could not sign off"));
    },
  };
}
