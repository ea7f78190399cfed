import { costsOf } from "../core/fleet/costs.js";
import { checked, invalidOption } from "./error.js";

/** Amounts by unit, such as `{ tokens: 1200 }`. */
export type Amounts = Readonly<Record<string, number>>;

/** Adds to what the work has really cost. The sums replace its `costs` in quotas with a window, even if it throws. */
export type ReportUsed = (amounts: Amounts) => void;

interface Usage {
  readonly report: ReportUsed;
  /** Undefined if nothing was reported. */
  total(): Amounts | undefined;
}

/** Refuses at once what the server would, since there it would take the release or the task's result with it. */
export function createUsage(): Usage {
  let sums: Amounts | undefined;
  return {
    report(amounts) {
      if (typeof amounts !== "object" || amounts === null || Array.isArray(amounts))
        throw invalidOption("used", "is not an object; give amounts by unit, such as { tokens: 1200 }");
      const next = new Map(Object.entries(sums ?? {}));
      for (const [unit, amount] of Object.entries(amounts))
        if (typeof amount !== "number") throw invalidOption(`used.${unit}`, `is ${String(amount)}; give a number`);
      for (const [unit, amount] of Object.entries(checked("used", (field) => costsOf(amounts, field)) ?? {}))
        next.set(unit, (next.get(unit) ?? 0) + amount);
      sums = checked("used", (field) => costsOf(Object.fromEntries(next), field));
    },
    total: () => sums,
  };
}
