import type { Change } from "../core/fleet/rows/tables.js";
import type { Clock } from "./clock.js";

const AT_ONCE = 1_000;

type Tell = (changes: readonly Change[] | undefined) => void;

/**
 * Tells of changes in parts, and returns a promise if there is more than one. The cost is in the calls that a part wakes,
 * which go on only after it, so the parts are counted and not timed.
 */
export function announce(
  clock: Pick<Clock, "soon">,
  changes: Parameters<Tell>[0],
  tell: Tell,
): Promise<void> | undefined {
  if (changes && changes.length > AT_ONCE) return inParts(clock, changes, tell);
  tell(changes);
  return undefined;
}

async function inParts(clock: Pick<Clock, "soon">, changes: readonly Change[], tell: Tell): Promise<void> {
  for (let at = 0; at < changes.length; at += AT_ONCE) {
    if (at > 0) await new Promise<void>((resume) => clock.soon(resume));
    tell(changes.slice(at, at + AT_ONCE));
  }
}
