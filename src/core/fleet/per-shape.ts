import { Memo } from "../memo.js";
import type { Fleet } from "./fleet.js";

/** Gives each fleet a memo for answers that do not depend on load. It is emptied when the fleet's shape changes. */
export function perShape<Value>(capacity: number): (fleet: Fleet) => Memo<Value> {
  const kept = new WeakMap<Fleet, { readonly shape: number; readonly memo: Memo<Value> }>();
  return (fleet) => {
    let entry = kept.get(fleet);
    if (entry?.shape !== fleet.shape) {
      entry = { shape: fleet.shape, memo: new Memo(capacity) };
      kept.set(fleet, entry);
    }
    return entry.memo;
  };
}
