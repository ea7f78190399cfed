import { setTimeout as sleep } from "node:timers/promises";

/** Pauses a background loop. Resolves to false, at once, when the loop is to end. */
export function rest(millis: number, stopping: AbortSignal): Promise<boolean> {
  return sleep(millis, true, { signal: stopping }).catch(() => false);
}
