import { compareText } from "../words.js";
import type { AllowanceKey, ChargeRow } from "./rows/policy.js";
import type { WaiterRow } from "./rows/work.js";

export function allowanceId({ meter, key }: AllowanceKey): string {
  return `${meter}\n${key}`;
}

/** When a charge stops counting, under a window that may not be the one that it was made for. */
export function endOf(charge: ChargeRow, window: number): number {
  return charge.expireTime - charge.window + window;
}

/** Room that is kept for a waiter. */
export interface Reservation {
  readonly waiter: WaiterRow;
  readonly millionths: number;
}

const NOTHING: readonly never[] = [];

/** The use of one of a quota's allowances. It exists only while there is any. */
export class Allowance {
  /** In millionths. */
  used = 0;
  /** For a quota with a window, oldest first. */
  charges: readonly ChargeRow[] = NOTHING;
  reservations: readonly Reservation[] = NOTHING;

  constructor(readonly key: string) {}

  /** When time alone will have freed so much, if it will. */
  timeToFree(millionths: number, window: number): number | undefined {
    let left = millionths;
    for (const charge of this.charges) {
      left -= charge.millionths;
      if (left <= 0) return endOf(charge, window);
    }
    return undefined;
  }
}

function replaced(charges: readonly ChargeRow[], before: ChargeRow | undefined, row: ChargeRow | null): ChargeRow[] {
  if (!row) return charges.filter((charge) => charge !== before);
  if (before) return charges.with(charges.lastIndexOf(before), row);
  return charges.toSpliced(charges.findLastIndex(({ id }) => compareText(id, row.id) < 0) + 1, 0, row);
}

const NONE: ReadonlyMap<string, Allowance> = new Map();

/** A namespace's allowances that are in use. */
export class Allowances {
  readonly #byMeter = new Map<string, Map<string, Allowance>>();

  /** `onRoom` hears of each allowance whose use has fallen. */
  constructor(private readonly onRoom: (allowance: AllowanceKey) => void) {}

  of(meter: string): ReadonlyMap<string, Allowance> {
    return this.#byMeter.get(meter) ?? NONE;
  }

  add(named: AllowanceKey, millionths: number): void {
    this.#change(named, millionths < 0, (allowance) => {
      allowance.used += millionths;
    });
  }

  replaceCharge(before: ChargeRow | undefined, row: ChargeRow | null): void {
    const step = (row?.millionths ?? 0) - (before?.millionths ?? 0);
    this.#change((row ?? before) as ChargeRow, step < 0, (allowance) => {
      allowance.used += step;
      allowance.charges = replaced(allowance.charges, before, row);
    });
  }

  replaceClaim(before: WaiterRow | undefined, waiter: WaiterRow | null): void {
    for (const named of before?.claim?.allowances ?? [])
      this.#change(named, true, (allowance) => {
        allowance.reservations = allowance.reservations.filter((each) => each.waiter.id !== before?.id);
      });
    for (const named of waiter?.claim?.allowances ?? [])
      this.#change(named, false, (allowance) => {
        allowance.reservations = [
          ...allowance.reservations,
          { waiter: waiter as WaiterRow, millionths: named.millionths },
        ];
      });
  }

  /** Forgets what is held, so that it can be counted again. */
  zero(meter: string): void {
    for (const { key, used } of this.of(meter).values()) this.add({ meter, key }, -used);
  }

  #change(named: AllowanceKey, givesRoom: boolean, change: (allowance: Allowance) => void): void {
    const { meter, key } = named;
    const byKey = this.#byMeter.get(meter) ?? new Map<string, Allowance>();
    const allowance = byKey.get(key) ?? new Allowance(key);
    change(allowance);
    if (allowance.used > 0 || allowance.charges.length + allowance.reservations.length > 0) byKey.set(key, allowance);
    else byKey.delete(key);
    if (byKey.size > 0) this.#byMeter.set(meter, byKey);
    else this.#byMeter.delete(meter);
    if (givesRoom) this.onRoom(named);
  }
}
