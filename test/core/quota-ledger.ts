import assert from "node:assert/strict";
import type { Fleet } from "../../src/core/fleet/fleet.js";
import { useOf } from "../../src/core/fleet/quota-use.js";
import type { Costs, QuotaRow } from "../../src/core/fleet/rows/policy.js";
import type { Change } from "../../src/core/fleet/rows/tables.js";
import { binds, costOf, keyOf, sum, usedIn } from "./reference-quotas.js";

interface Entry {
  readonly leaseId: string;
  readonly key: string;
  readonly time: number;
  amount: number;
  /** Charged only if the estimate had left its window by then. */
  readonly isExcess?: true;
}

interface Book {
  readonly entries: Entry[];
  /** The quota is as it was before any grant. */
  readonly isComplete: boolean;
}

/** Every grant under each quota since that was last changed, kept apart from the product's charges. */
export class QuotaLedger {
  readonly #books = new Map<string, Book>();

  constructor(fleet: Fleet) {
    for (const { name } of fleet.rows("quota")) this.#books.set(name, { entries: [], isComplete: true });
  }

  /** Takes a committed turn. `isSettled` says that it did all that was due. */
  check(
    fleet: Fleet,
    changes: readonly Change[],
    used: ReadonlyMap<string, Costs | undefined>,
    now: number,
    isSettled: boolean,
  ): void {
    for (const quota of fleet.rows("quota")) {
      const book = this.#books.get(quota.name);
      if (!book || changes.some(({ table, key }) => table === "quota" && key === quota.name)) {
        this.#books.set(quota.name, { entries: [], isComplete: false });
        continue;
      }
      enter(book, quota, changes, used, now);
      for (const key of new Set(book.entries.map((entry) => entry.key))) {
        const entries = book.entries.filter((entry) => entry.key === key);
        const since = (span: number) => entries.filter(({ time }) => time > now - span);
        const use = usedIn(fleet, quota, key);
        if (quota.window === null) continue;
        const least = sum(since(quota.window).map(({ amount, isExcess }) => (isExcess ? 0 : amount)));
        const most = sum(since((quota.window * 65) / 64).map(({ amount }) => amount));
        assert.ok(use >= least, `${quota.name} has forgotten a grant`);
        assert.ok(use <= most || !book.isComplete || !isSettled, `${quota.name} counts more than it admitted`);
      }
      checkGrants(fleet, quota, changes, used);
      for (const { key, used } of useOf(fleet, quota.name, Infinity).fullest) {
        assert.equal(used, usedIn(fleet, quota, key), `${quota.name} shows the wrong use`);
        const isKnown = used === 0 || book.entries.some((entry) => entry.key === key);
        assert.ok(isKnown || !book.isComplete, `${quota.name} was charged without a grant`);
      }
    }
  }
}

function enter(
  { entries }: Book,
  quota: QuotaRow,
  changes: readonly Change[],
  used: ReadonlyMap<string, Costs | undefined>,
  now: number,
): void {
  for (const { table, before, row } of changes) {
    if (table !== "lease" || !row || !binds(quota, row.route, row.group)) continue;
    const own = { leaseId: row.id, key: keyOf(quota, row.agent, row.group, row.route, row.terms), time: now };
    if (!before) entries.push({ ...own, amount: costOf(quota, row.route) });
    const entry = entries.find(({ leaseId }) => leaseId === row.id);
    const amount = used.get(row.id)?.[quota.unit ?? ""];
    if (!entry || amount === undefined || quota.window === null) continue;
    if (amount > entry.amount && (entry.amount === 0 || now - entry.time >= quota.window))
      entries.push({ ...own, amount: amount - entry.amount, isExcess: true });
    entry.amount = amount;
  }
}

/** Only `used` can take an allowance past its limit after a grant. */
function checkGrants(
  fleet: Fleet,
  quota: QuotaRow,
  changes: readonly Change[],
  used: ReadonlyMap<string, Costs | undefined>,
): void {
  if (quota.window !== null && quota.unit !== null && [...used.values()].some(Boolean)) return;
  for (const { table, before, row } of changes) {
    if (table !== "lease" || before || !row || !binds(quota, row.route, row.group)) continue;
    const key = keyOf(quota, row.agent, row.group, row.route, row.terms);
    assert.ok(usedIn(fleet, quota, key) <= quota.limit, `${row.id} took ${quota.name} past its limit`);
  }
}
