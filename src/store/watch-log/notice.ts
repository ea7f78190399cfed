import type { Sliced } from "../../core/slices.js";
import type { RecordedChange } from "../entities/record.js";

/** The kinds that come with every piece of work. Watchers of the others pass over them unread. */
export const ROUTINE_KINDS = ["lease", "waiter", "task", "delivery"] as const;

export type WatchedKind =
  Exclude<RecordedChange["table"], "groupSwitch"> | "namespace" | "state" | "approval" | (typeof ROUTINE_KINDS)[number];

/** Created, updated or deleted. */
export type Action = "+" | "~" | "-";

/** One change, as the log keeps it for an hour. `value` is what its kind needs to show the resource as it was then. */
export type Notice<Value = unknown> = readonly [
  kind: WatchedKind,
  action: Action,
  name: string,
  value?: Value,
  actor?: string,
];

/** A part is read whole, so a large commit is stored as many. Only a single notice can be larger. */
const PART_NOTICES = 256;
export const PART_BYTES = 32 * 1024;

const ROUTINE: ReadonlySet<string> = new Set(ROUTINE_KINDS);

export function isRoutine(kind: WatchedKind): boolean {
  return ROUTINE.has(kind);
}

export function actionOf(before: unknown, after: unknown): Action {
  return after ? (before ? "~" : "+") : "-";
}

function* addPart(lines: string[], notices: readonly Notice[]): Sliced<void> {
  const json = JSON.stringify(notices);
  if (json.length <= PART_BYTES || notices.length === 1) {
    lines.push((notices.every(([kind]) => isRoutine(kind)) ? "t" : "f") + json);
    return;
  }
  const size = Math.ceil(notices.length / Math.ceil((1.2 * json.length) / PART_BYTES));
  for (let at = 0; at < notices.length; at += size) {
    yield;
    yield* addPart(lines, notices.slice(at, at + size));
  }
}

/** A commit's parts, at least one. Each is a letter that says whether it is all routine, and then its JSON. */
export function* partsOf(notices: readonly Notice[]): Sliced<string[]> {
  const lines: string[] = [];
  for (let at = 0; at === 0 || at < notices.length; at += PART_NOTICES) {
    if (at > 0) yield;
    yield* addPart(lines, notices.slice(at, at + PART_NOTICES));
  }
  return lines;
}
