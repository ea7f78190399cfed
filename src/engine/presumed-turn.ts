// While one replica is a namespace's only writer, it already knows what taking the lock would tell it. So it decides
// first, and sends the writes behind a guard that checks, under the lock, all that it presumed: one round trip, not two.
import { OUTAGE_AFTER } from "../core/commands/due.js";
import type { HeartbeatRow } from "../core/fleet/rows.js";
import { HeartbeatEntity } from "../store/entities/fleet.js";
import { literal, timestamp, toMillis } from "../store/sql.js";
import type { Lookup } from "./command.js";
import { type Composition, compose, type TurnPlan } from "./composition.js";
import { type Closing, commit, headUpdate, writeStatements } from "./flush.js";
import type { Head, Standing } from "./head.js";
import { lookupStatements } from "./opening.js";
import type { Store } from "./store.js";

/** How far the database's clock may be behind the presumed time, and ahead of it, when the guard runs. */
const EARLY_MS = 100;
const LATE_MS = 1_000;
/** A TTL counts from the presumed time, so a late guard may use up no more than this share of it. */
const LATE_SHARE = 0.1;
/** Nearer than this to something due, the guard would often fail. */
const DUE_MARGIN_MS = 50;

/** Set by the guard. A guard that raised an error instead would copy the whole turn into the database's log. */
const HELD = "current_setting('caproute.held') = '1'";

export interface PresumedTurn extends Composition {
  /** Resolves to false if the guard did not hold, in which case nothing was written. */
  send(): Promise<boolean>;
}

function presumedHead(store: Store, { memory, commands }: TurnPlan, base: Standing): Head | undefined {
  const { queue, unclaimed, streamsByReplica } = memory.fleet;
  const clock = store.clock.atLatest();
  if (clock === undefined) return undefined;
  const now = Math.max(clock, base.now);
  if (now + DUE_MARGIN_MS >= base.dueTime) return undefined;
  if (commands.some((command) => command.alone || command.bulky || command.creates || command.dryRun)) return undefined;
  // Whether other replicas live is known only under the lock.
  if (unclaimed.size > 0 || [...queue.byReplica.keys()].some((replica) => replica !== store.replica)) return undefined;
  // A stream that counts as open for a little too long does no harm. The pulse asks for the lock when a replica dies.
  return { ...base, now, clock, aliveTime: now, liveReplicas: new Set([store.replica, ...streamsByReplica.keys()]) };
}

function allowedDelay({ changes, carried, after }: Closing): number {
  let shortest = Infinity;
  for (const { table, before, row } of changes)
    if (table === "lease" && row && row.expireTime !== before?.expireTime) shortest = Math.min(shortest, row.ttl);
  for (const { entity, kind, row } of carried)
    if (entity === HeartbeatEntity && kind === "upsert")
      shortest = Math.min(shortest, (row as HeartbeatRow).expireTime - after.now);
  return Math.min(LATE_MS, shortest * LATE_SHARE);
}

function guardConditions(store: Store, closing: Closing, base: Standing, lookups: readonly Lookup[]): string {
  const { namespace } = closing;
  const { now } = closing.after;
  return [
    `turn_id = ${literal(base.turnId)} and revision = ${base.revision} and sequence = ${base.sequence}`,
    `clock_timestamp() > ${timestamp(now - EARLY_MS)}`,
    `clock_timestamp() < ${timestamp(Math.min(now + allowedDelay(closing), base.dueTime - 1))}`,
    // Heartbeats move the due time without a revision.
    `(due_time is null or due_time >= ${timestamp(base.dueTime)})`,
    `(due_time is null or alive_time > clock_timestamp() - interval '${OUTAGE_AFTER} milliseconds')`,
    ...lookupStatements(store, namespace, lookups, "presence").map(([, statement]) => `not exists (${statement})`),
  ].join(" and ");
}

/** Runs the commands as if the head still stood at `base`. Undefined, with nothing done, if they need the lock first. */
export function presumeTurn(
  store: Store,
  plan: TurnPlan,
  lock: readonly string[],
  base: Standing,
): PresumedTurn | undefined {
  const head = presumedHead(store, plan, base);
  if (!head) return undefined;
  const lookups = plan.commands.flatMap((command) => command.lookups?.(plan.memory.fleet) ?? []);
  if (!lookups.every((lookup) => lookup.rare)) return undefined;

  const opening = { head, entries: [], created: false, found: new Map() };
  const turn = compose(store, plan, opening, [], { rows: [], nextDueTime: base.heartbeatDueTime });
  try {
    const update = headUpdate(turn.closing, "greatest(clock_timestamp(), alive_time)");
    const statements = [
      // Were the update to wait for the lock itself, it would have read the clock before the wait.
      ...lock,
      `with held as (${update} and ${guardConditions(store, turn.closing, base, lookups)} returning 1)
        select set_config('caproute.held', count(*)::text, true) as held, ${toMillis("clock_timestamp()")} as now from held`,
      ...writeStatements(store, turn.closing, HELD),
    ];
    const send = (): Promise<boolean> =>
      store.database.withSession(async (session) => {
        const sent = performance.now();
        const guard = (await commit(session, statements))[lock.length]?.rows[0];
        store.clock.observe(Number(guard?.now), sent);
        return guard?.held === "1";
      });
    return { ...turn, send };
  } catch (error) {
    turn.undo();
    throw error;
  }
}
