import { flawIn } from "../capability/clean.js";
import { canonical } from "../capability/normalise.js";
import { invalid } from "../rejection.js";
import { isLongerThan, quote } from "../words.js";
import { fromMillionths, toMillionths } from "./quota.js";
import type { Costs } from "./rows/policy.js";

const MOST_UNITS = 16;
const LONGEST_UNIT = 63;
/** Sums of whole amounts up to a few times this are exact, as millionths in a double. */
const MOST_AMOUNT = 1e11;

export function unitOf(text: string, field: string): string {
  const unit = canonical(text);
  if (unit === "" || isLongerThan(unit, LONGEST_UNIT) || /\p{Cc}/u.test(unit) || unit === "__proto__")
    throw invalid(
      field,
      `${quote(text)} is no unit; give a name such as tokens, of at most ${LONGEST_UNIT} characters`,
    );
  const flaw = flawIn(unit);
  if (flaw) throw invalid(field, flaw);
  return unit;
}

/** Rounded to a millionth, but never down to nothing. */
export function amountOf(amount: number, field: string): number {
  if (!(amount >= 0 && amount <= MOST_AMOUNT))
    throw invalid(field, `is ${amount}; give a number from 0 to ${MOST_AMOUNT}`);
  return amount === 0 ? 0 : fromMillionths(Math.max(1, toMillionths(amount)));
}

/** For `costs` and `used`. */
export function costsOf(stated: Readonly<Record<string, number>> = {}, field: string): Costs | undefined {
  const entries = Object.entries(stated);
  if (entries.length === 0) return undefined;
  if (entries.length > MOST_UNITS) throw invalid(field, `has ${entries.length} entries; give at most ${MOST_UNITS}`);
  const costs = new Map<string, number>();
  for (const [text, amount] of entries) {
    const unit = unitOf(text, `the key of ${field}`);
    if (costs.has(unit)) throw invalid(field, `gives ${quote(unit)} twice, in different spellings; keep one`);
    costs.set(unit, amountOf(amount, `${field}[${quote(text)}]`));
  }
  return Object.fromEntries(costs);
}
