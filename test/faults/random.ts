import { createHash } from "node:crypto";

/** A whole number from 0 up to, but not including, `bound`. */
export type Random = (bound: number) => number;

/** One stream for each name, so that a caller's choices do not depend on how the others are scheduled. */
export function seeded(seed: number, name: string): Random {
  let draws = 0;
  return (bound) => createHash("sha256").update(`${seed} ${name} ${draws++}`).digest().readUInt32BE() % bound;
}

/** Every item once, in an order that `random` picks. */
function* shuffled<Item>(random: Random, items: readonly Item[]): Generator<Item> {
  for (const left = [...items]; left.length > 0; ) yield* left.splice(random(left.length), 1);
}

/** Every item once, and then further rounds for as long as `goesOn`. */
export function* inRounds<Item>(random: Random, items: readonly Item[], goesOn: () => boolean): Generator<Item> {
  yield* shuffled(random, items);
  for (;;)
    for (const item of shuffled(random, items)) {
      if (!goesOn()) return;
      yield item;
    }
}

export function pick<Item>(random: Random, items: readonly Item[]): Item {
  return items[random(items.length)] as Item;
}
