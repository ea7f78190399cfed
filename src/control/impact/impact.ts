// What any change does beyond itself: to the routes of work, to authority, and to live leases.
import type { Context } from "../../api/context.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Change } from "../../core/fleet/rows/tables.js";
import type { TaskRow, WaiterRow } from "../../core/fleet/rows/work.js";
import { forEachOf, type Sliced, sliced } from "../../core/slices.js";
import type { Command, Turn } from "../../engine/command.js";
import { Routability } from "../../gen/caproute/v1/audit_pb.js";
import type { Transaction } from "../../store/transaction.js";
import { storedBindings } from "../identity/binding-checks.js";
import { authorityGained, type Gain } from "./authority.js";
import { bindingGains } from "./bindings.js";
import { type Configured, configuredWork } from "./configured.js";
import { queuedAndRecent, queuedWork } from "./queued.js";
import { endedBy, type Revoked, unauthorized } from "./revoked.js";
import { Effort } from "./routability.js";
import { type Baseline, baselinesOf, type Move, merged, movesSince } from "./routes.js";
import { recentRequests, storedIdOf, type Work, type WorkList } from "./work.js";

/** The lists are whole, and can be long. `routeChanges` makes messages of some moves. */
export interface Impact {
  /** Queued work first, then workloads, triggers and recent requests. */
  readonly lost: readonly Move[];
  readonly gained: readonly Move[];
  readonly authority: readonly Gain[];
  readonly revoked: readonly Revoked[];
  readonly endedTasks: readonly TaskRow[];
  /** The triggers that begin to fire again, and whose tasks would have no route. */
  readonly resumed: readonly Baseline[];
  /** There was more work than was tried, so more may lose a route. */
  readonly truncated: boolean;
  /** The work that is known after the change. */
  readonly work: readonly Work[];
  /** What the change wrote to the fleet. */
  readonly changes: readonly Change[];
}

export interface Measured<Result> {
  readonly result: Result;
  readonly impact: Impact;
}

export type Staging<Result> = (transaction: Transaction) => Promise<Command<Result>>;

function* measure<Result>(
  turn: Turn,
  command: Command<Result>,
  [was, is]: readonly [Configured, Configured],
  requests: WorkList,
  bound: readonly Gain[],
): Sliced<Measured<Result>> {
  const { draft } = turn;
  const { fleet } = draft;
  // The queue has efforts of its own, so that it crowds out no other work.
  const efforts = [new Effort(), new Effort(), new Effort(), new Effort()] as const;
  const [queued, recent] = yield* queuedAndRecent(fleet, requests.work);
  const waiting = yield* baselinesOf(fleet, queued.work, efforts[0]);
  const others = yield* baselinesOf(fleet, [...was.work, ...recent], efforts[2]);
  const already = yield* unauthorized(fleet);

  const mark = draft.mark();
  const result = yield* sliced(command.run(turn));
  const changes = draft.changes(mark);

  // A task that the change takes from its agent had a route, and now waits for another.
  const requeued: WaiterRow[] = [];
  const dropped = new Set<string>();
  yield* forEachOf(changes, ({ table, key, before, row }) => {
    if (table === "waiter" && !row) dropped.add(key);
    if (table === "waiter" && row && !before) requeued.push(row);
  });
  const taken = yield* queuedWork(requeued);
  for (const work of taken.kinds.values()) waiting.push({ work, before: Routability.ROUTABLE });
  const stillWaiting = (work: Work): Work | undefined => {
    const waiters = dropped.size > 0 && work.waiters?.filter(({ id }) => !dropped.has(id));
    if (!waiters) return work;
    return waiters.length > 0 || work.lastSeenTime !== undefined ? { ...work, waiters } : undefined;
  };
  const stored = new Map(is.work.map((work) => [storedIdOf(work), work]));
  const moves = yield* merged([
    ...(yield* movesSince(waiting, fleet, efforts[1], stillWaiting)),
    ...(yield* movesSince(others, fleet, efforts[3], (work) =>
      storedIdOf(work) ? stored.get(storedIdOf(work)) : work,
    )),
  ]);
  const awake = is.work.filter(({ triggerId = "" }) => was.dormant.has(triggerId));
  const resumed = yield* baselinesOf(fleet, awake, efforts[3]);
  const impact = {
    lost: moves.filter(({ before, after }) => after > before),
    gained: moves.filter(({ before, after }) => after < before),
    authority: [...bound, ...(yield* authorityGained(fleet, changes))],
    ...(yield* endedBy(fleet, changes, already)),
    resumed: resumed.filter(({ before }) => before === Routability.UNROUTABLE),
    truncated:
      [queued, taken, requests, was, is].some(({ truncated }) => truncated) || efforts.some(({ spent }) => spent),
    work: [...is.work, ...recent, ...queued.work],
    changes,
  };
  return { result, impact };
}

/**
 * Wraps the body of a transaction, so that its command also gives the impact of all that the two changed. Call it
 * before the transaction begins, since it reads the recent requests on a connection of its own.
 */
export async function withImpact<Result>(
  context: Context,
  asker: Asker,
  body: Staging<Result>,
): Promise<Staging<Measured<Result>>> {
  const requests = await recentRequests(context.database.for(asker), asker.namespace);
  return async (transaction) => {
    const { em, namespace } = transaction;
    const was = await configuredWork(context, em, namespace);
    const bindings = await storedBindings(transaction);
    const command = await body(transaction);
    await em.flush();
    const bound = bindingGains(bindings, await storedBindings(transaction));
    const is = await configuredWork(context, em, namespace);
    // A turn that is known to be long takes the lock at once, and is not decided twice.
    const weight = (command.weight ?? 1) + (context.engine.peek(namespace)?.queue.waiters.size ?? 0);
    return { ...command, weight, run: (turn) => measure(turn, command, [was, is], requests, bound) };
  };
}
