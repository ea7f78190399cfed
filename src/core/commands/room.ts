// Only what a caller asks for is refused. Loading, replaying, renewing and ending never are, so a namespace that is
// over a limit still works, and can shrink.
import type { Draft } from "../fleet/draft.js";
import { bytesOf, holderOf, holderOfWork } from "../fleet/footprint.js";
import type { Terms } from "../fleet/rows/request.js";
import { keyOf, type Rows, type Table } from "../fleet/rows/tables.js";
import { Rejection } from "../rejection.js";
import { type Shortage, shortageOf } from "../shares.js";

/** Within one namespace there is one reserve, which many tokens can use up together. */
function ownShare(shortage: Shortage): string {
  return shortage === "token" ? ", and this token has used up its share" : "";
}

export function checkQueueRoom({ fleet, limits }: Draft, work: { terms: Terms }): void {
  const all = fleet.queue.waiters.size;
  const token = fleet.waitersByHolder.of(holderOfWork(work));
  const shortage = shortageOf({ all, namespace: all, token }, 1, limits.waitersPerNamespace);
  if (shortage)
    throw new Rejection(
      "QUEUE_FULL",
      `${all} requests already wait in this namespace${ownShare(shortage)}; retry later, add agents, or raise --waiters-per-namespace`,
    );
}

export function checkMemoryRoom({ fleet, limits, heap }: Draft, holder: string, bytes: number): void {
  const namespace = fleet.footprint.bytes;
  const token = fleet.footprint.byHolder.of(holder);
  const remedy = "end some work, or delete agents or rules";
  const shortage = shortageOf({ all: namespace, namespace, token }, bytes, limits.namespaceBytes);
  if (shortage)
    throw new Rejection(
      "MEMORY_FULL",
      `this namespace is at its ${limits.namespaceBytes} bytes of memory${ownShare(shortage)}; ${remedy}, or raise --namespace-bytes`,
      { limit: String(limits.namespaceBytes) },
    );
  if (!heap) return;
  const limit = Math.max(heap.limit, limits.namespaceBytes);
  const together = shortageOf({ all: Math.max(heap.used, namespace), namespace, token }, bytes, limit);
  if (together)
    throw new Rejection(
      "MEMORY_FULL",
      `this replica's namespaces together are at its ${limit} bytes of memory${together === "all" ? "" : `, and this ${together} has used up its share`}; ${remedy}, or give the server a larger heap`,
      { limit: String(limit) },
    );
}

/** Comes after the write, since only the index knows which of its patterns are new. */
function checkWildcards({ fleet, limits }: Draft, holder: string, added: number): void {
  const [all, token] = [fleet.innerWildcards, fleet.footprint.wildcardsByHolder.of(holder)];
  const limit = limits.wildcardsPerNamespace;
  if (added > 0 && shortageOf({ all, namespace: all, token }, 0, limit))
    throw new Rejection(
      "WILDCARD_LIMIT",
      `this namespace would have over ${limit} different patterns that go on after a *; end patterns at their *, or raise --wildcards-per-namespace`,
      { limit: String(limit) },
    );
}

function checkPolicies({ fleet, limits }: Draft, kind: "quota" | "preference"): void {
  const limit = limits.policiesPerNamespace;
  if (fleet[`${kind}s`].byName.size > limit)
    throw new Rejection(
      "POLICY_LIMIT",
      `this namespace has ${limit} ${kind}s already; delete one, or raise --policies-per-namespace`,
      { limit: String(limit) },
    );
}

/** Writes a row that a caller has declared, unless it grows and there is no room for that. */
export function putIfRoom<T extends Table>(draft: Draft, table: T, row: Rows[T]): void {
  const before = draft.fleet.get(table, keyOf(table, row));
  const growth = bytesOf(table, row) - bytesOf(table, before);
  if (growth > 0) checkMemoryRoom(draft, holderOf(table, row), growth);
  const wildcards = draft.fleet.innerWildcards;
  draft.put(table, row);
  if (!before && (table === "quota" || table === "preference")) checkPolicies(draft, table);
  checkWildcards(draft, holderOf(table, row), draft.fleet.innerWildcards - wildcards);
}
