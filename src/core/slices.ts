/**
 * Long work, as a generator that yields wherever it may pause. The engine lets other work run in the pauses. On a hot
 * path, declare the function once: making a generator function for each call costs about 10 µs.
 */
export type Sliced<Result> = Generator<void, Result, void>;

const GENERATOR: object = Object.getPrototypeOf(function* () {}).prototype;

export function isSliced<Result>(work: Result | Sliced<Result>): work is Sliced<Result> {
  return Object.prototype.isPrototypeOf.call(GENERATOR, work as object);
}

/** For `yield*` on what may be a result already. */
export function* sliced<Result>(work: Result | Sliced<Result>): Sliced<Result> {
  return isSliced(work) ? yield* work : work;
}

/** Runs work to its end with no pause. */
export function atOnce<Result>(work: Result | Sliced<Result>): Result {
  if (!isSliced(work)) return work;
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** A pause costs more than a small step, so there is one after this many. */
const SMALL_STEPS = 256;

/** Takes a small step for each item. */
export function* forEachOf<Item>(items: Iterable<Item>, step: (item: Item) => void): Sliced<void> {
  let steps = 0;
  for (const item of items) {
    step(item);
    if (++steps % SMALL_STEPS === 0) yield;
  }
}

export function* mapInSlices<Item, Mapped>(
  items: Iterable<Item>,
  map: (item: Item, at: number) => Mapped,
): Sliced<Mapped[]> {
  const mapped: Mapped[] = [];
  for (const item of items) {
    mapped.push(map(item, mapped.length));
    yield;
  }
  return mapped;
}
