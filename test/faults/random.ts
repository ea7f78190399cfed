import { createHash } from "node:crypto";

/** A whole number from 0 up to, but not including, `bound`. */
export type Random = (bound: number) => number;

/** One stream for each name, so that a caller's choices do not depend on how the others are scheduled. */
export function seeded(seed: number, name: string): Random {
  let draws = 0;
  return (bound) => createHash("sha256").update(`${seed} ${name} ${draws++}`).digest().readUInt32BE() % bound;
}

/** Every item once, in an order that `random` picks. */
export function* shuffled<Item>(random: Random, items: readonly Item[]): Generator<Item> {
  for (const left = [...items]; left.length > 0; ) yield* left.splice(random(left.length), 1);
}

export function pick<Item>(random: Random, items: readonly Item[]): Item {
  return items[random(items.length)] as Item;
}
