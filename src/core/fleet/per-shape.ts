import { Memo } from "../memo.js";
import type { Fleet } from "./fleet.js";

/** Gives each fleet a memo for answers that do not depend on load. It is emptied when the fleet's shape changes. */
export function perShape<Value>(sizeOf?: (value: Value) => number): (fleet: Fleet) => Memo<Value> {
  const kept = new WeakMap<Fleet, { shape: number; readonly memo: Memo<Value> }>();
  return (fleet) => {
    let entry = kept.get(fleet);
    if (!entry) {
      entry = { shape: fleet.shape, memo: new Memo(sizeOf) };
      kept.set(fleet, entry);
    } else if (entry.shape !== fleet.shape) {
      entry.shape = fleet.shape;
      entry.memo.clear();
    }
    return entry.memo;
  };
}
