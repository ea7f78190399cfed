import { Rejection } from "../core/rejection.js";
import { quote } from "../core/words.js";
import { Blocked } from "../store/store.js";
import { OutOfStep } from "./memory.js";
import type { Replica } from "./replica.js";

/** Longer than a frozen replica keeps a lock, so only someone else's runs it out. */
const LOCK_PATIENCE_MS = 8_000;
const MOST_LOADS = 3;

/** Runs `work` again after the two failures that pass: a lock that was not given, and memory that was out of step. */
export async function persist<Result>(
  { clock, store }: Replica,
  namespace: string,
  work: () => Promise<Result>,
): Promise<Result> {
  const started = clock.now();
  for (let loads = 0; ; ) {
    try {
      return await work();
    } catch (error) {
      if (error instanceof OutOfStep && ++loads <= MOST_LOADS) continue;
      if (!(error instanceof Blocked)) throw error;
      if (clock.now() - started > LOCK_PATIENCE_MS)
        throw new Rejection(
          "NAMESPACE_LOCKED",
          `another database session keeps namespace ${quote(namespace)} locked; retry, or end that session`,
        );
      await store.endFrozenHolders();
    }
  }
}
