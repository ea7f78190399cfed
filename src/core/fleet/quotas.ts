import { Agenda } from "./agenda.js";
import { type Allowance, Allowances, endOf } from "./allowances.js";
import { Coverage, coversWork, FEW_TO_ASK } from "./coverage.js";
import { ListIndex } from "./list-index.js";
import { narrowestFirst, Quota } from "./quota.js";
import { valuesDiffer } from "./route-fields.js";
import type { AllowanceKey, ChargeRow, QuotaRow } from "./rows/policy.js";
import type { Route } from "./rows/request.js";
import type { LeaseRow, WaiterRow } from "./rows/work.js";

/** A namespace's quotas and their use. What is held follows from the live leases, and a window's use from its charges. */
export class Quotas {
  readonly charges = new Agenda<{ readonly row: ChargeRow; readonly endTime: number }>(({ endTime }) => endTime);
  readonly #coverage = new Coverage<Quota>(narrowestFirst);
  readonly #byGroup = new ListIndex(({ row }: Quota) => row.groups, narrowestFirst);
  readonly #allowances: Allowances;
  /** Those that have yet to count the live leases. One pass serves all that a fleet file puts. */
  readonly #uncounted = new Set<Quota>();

  constructor(
    private readonly leases: Pick<Agenda<LeaseRow>, "values" | "size">,
    onRoom: (allowance: AllowanceKey) => void,
  ) {
    this.#allowances = new Allowances(onRoom);
  }

  get byName(): ReadonlyMap<string, Quota> {
    return this.#coverage.byName;
  }

  get innerWildcards(): number {
    return this.#coverage.innerWildcards + this.#byGroup.innerWildcards;
  }

  /** Those that cover the work on some group, the narrowest first. */
  covering(route: Route): readonly Quota[] {
    return this.#coverage.covering(route);
  }

  ofMeter(meter: string): Quota | undefined {
    const quota = this.byName.get(meter.slice(0, meter.indexOf("\t")));
    return quota?.meter === meter ? quota : undefined;
  }

  /** A quota's allowances that are in use, by their keys. */
  allowancesOf({ meter }: Quota): ReadonlyMap<string, Allowance> {
    if (this.#uncounted.size > 0) this.#countLeases();
    return this.#allowances.of(meter);
  }

  /** Equal for groups that the same quotas cover. */
  classOf(group: string): string {
    return this.#byGroup.classOf(group);
  }

  /** Returns whether `classOf` may have changed. */
  apply(name: string, row: QuotaRow | null): boolean {
    const [before, quota] = [this.byName.get(name), row && new Quota(row)];
    this.#coverage.set(name, quota);
    this.#byGroup.replace(before, quota);
    this.#countAgain(before, quota);
    if (before?.meter !== quota?.meter || before?.row.window !== row?.window)
      for (const changed of [before, quota])
        for (const { charges } of this.#allowances.of(changed?.meter ?? "").values())
          for (const charge of charges) this.#schedule(charge);
    return [before, quota].some((each) => each && each.row.groups.length > 0);
  }

  #countAgain(before: Quota | undefined, quota: Quota | null): void {
    const wasCounted = before !== undefined && !this.#uncounted.delete(before);
    if (wasCounted && quota && !valuesDiffer({ ...before.row, limit: 0 }, { ...quota.row, limit: 0 })) return;
    if (before?.row.window === null) this.#allowances.zero(before.meter);
    if (quota?.row.window === null && this.leases.size > 0) this.#uncounted.add(quota);
  }

  applyCharge(id: string, row: ChargeRow | null): void {
    const before = this.charges.get(id)?.row;
    if (row) this.#schedule(row);
    else this.charges.set(id, null);
    if (before || row) this.#allowances.replaceCharge(before, row);
  }

  applyWaiter(before: WaiterRow | undefined, row: WaiterRow | null): void {
    if (before?.claim || row?.claim) this.#allowances.replaceClaim(before, row);
  }

  /** A lease has begun, or with -1 has ended. */
  count(lease: LeaseRow, sign: 1 | -1): void {
    for (const quota of this.covering(lease.route)) if (!this.#uncounted.has(quota)) this.#hold(quota, lease, sign);
  }

  #schedule(row: ChargeRow): void {
    this.charges.set(row.id, { row, endTime: endOf(row, this.ofMeter(row.meter)?.row.window ?? row.window) });
  }

  #hold(quota: Quota, { route, terms, agent, group }: LeaseRow, sign: 1 | -1): void {
    if (quota.row.window !== null || !quota.covers(group)) return;
    const key = quota.keyOf(route, terms, agent, group);
    this.#allowances.add({ meter: quota.meter, key }, sign * quota.costOf(route));
  }

  #countLeases(): void {
    const uncounted = [...this.#uncounted];
    for (const lease of this.leases.values())
      for (const quota of uncounted.length <= FEW_TO_ASK ? uncounted : this.covering(lease.route))
        if (this.#uncounted.has(quota) && coversWork(quota.row, lease.route)) this.#hold(quota, lease, 1);
    this.#uncounted.clear();
  }
}
