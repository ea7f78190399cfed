// Which work stands worse or better after a change than before it.
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Fleet } from "../../core/fleet/fleet.js";
import { signatureOf } from "../../core/fleet/signature.js";
import { decide } from "../../core/routing/decide.js";
import { inquire } from "../../core/routing/inquiry.js";
import { forEachOf, type Sliced } from "../../core/slices.js";
import { quote } from "../../core/words.js";
import { Routability, type RouteChangeSchema } from "../../gen/caproute/v1/audit_pb.js";
import { type Effort, routabilityOf } from "./routability.js";
import { storedIdOf, type Work, workMessage } from "./work.js";

/** Work, and its routability before a change. */
export interface Baseline {
  readonly work: Work;
  readonly before: Routability;
}

export interface Move extends Baseline {
  readonly after: Routability;
}

/** Why the work would be refused before any agent is asked. Otherwise empty. */
function refusalOf(fleet: Fleet, { blocked, waiters, route: { executor } }: Work): string {
  const lacksExecutor = !waiters && executor !== undefined && !fleet.executors.has(executor);
  return blocked || (lacksExecutor ? `its executor ${quote(executor)} does not exist` : "");
}

function* routabilityOfWork(fleet: Fleet, work: Work, effort: Effort): Sliced<Routability> {
  return refusalOf(fleet, work) ? Routability.UNROUTABLE : yield* routabilityOf(fleet, work.route, effort);
}

/** Stops where the effort is spent. */
export function* baselinesOf(fleet: Fleet, list: readonly Work[], effort: Effort): Sliced<Baseline[]> {
  const baselines: Baseline[] = [];
  for (const work of list) {
    if (effort.spent) break;
    baselines.push({ work, before: yield* routabilityOfWork(fleet, work, effort) });
  }
  return baselines;
}

/** `became` gives the work as the change has left it, or nothing if it is gone. Stops where the effort is spent. */
export function* movesSince(
  baselines: readonly Baseline[],
  fleet: Fleet,
  effort: Effort,
  became: (work: Work) => Work | undefined,
): Sliced<Move[]> {
  const moves: Move[] = [];
  for (const { work: was, before } of baselines) {
    if (effort.spent) break;
    const work = became(was);
    const after = work ? yield* routabilityOfWork(fleet, work, effort) : before;
    if (work && after !== before) moves.push({ work, before, after });
  }
  return moves;
}

/** Equal for moves that differ only in their work's costs, or in which of it waits. */
export function keyOfMove({ work, before, after }: Move): string {
  return `${before} ${after} ${storedIdOf(work) ?? signatureOf(work.route)}`;
}

/** The first move of each key, with the waiters of them all. */
export function* merged(moves: readonly Move[]): Sliced<Move[]> {
  const alike = new Map<string, [Move, ...Move[]]>();
  yield* forEachOf(moves, (move) => {
    const key = keyOfMove(move);
    if (!alike.get(key)?.push(move)) alike.set(key, [move]);
  });
  const firsts: Move[] = [];
  yield* forEachOf(alike.values(), (all) => {
    const [first] = all;
    const waiters = all.length > 1 && first.work.waiters && all.flatMap(({ work }) => work.waiters ?? []);
    firsts.push(waiters ? { ...first, work: { ...first.work, waiters } } : first);
  });
  return firsts;
}

/** Each takes a decision for its reason, so pass one page at most, while the fleet still holds the change. */
export function* routeChanges(
  fleet: Fleet,
  moves: readonly Move[],
): Sliced<MessageInitShape<typeof RouteChangeSchema>[]> {
  const changes: MessageInitShape<typeof RouteChangeSchema>[] = [];
  for (const { work, before, after } of moves) {
    const routingReason =
      refusalOf(fleet, work) ||
      (yield* fleet.agents.partitions.patiently(() => decide(inquire(fleet, work.route)).reason));
    changes.push({ work: workMessage(work), before, after, routingReason });
    yield;
  }
  return changes;
}
