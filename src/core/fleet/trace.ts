// The ids of spans follow from those of the rows, so that every replica names the same spans without storing them.
import { hashOf } from "../hash.js";
import type { LeaseRow } from "./rows/work.js";

function hex(text: string): string {
  return (hashOf(text) >>> 0).toString(16).padStart(8, "0");
}

/** The id of the span that stands for a task's or a lease's id, or for another key that is as unique. */
export function spanIdOf(key: string): string {
  return hex(key) + hex(`span ${key}`);
}

/** The context of the span for `key`, in the trace of `traceparent`. */
export function contextOf(traceparent: string, key: string): string {
  return `${traceparent.slice(0, 36)}${spanIdOf(key)}-01`;
}

/** What the work under a lease hangs from: the lease's own span if it has one, or else whatever its caller sent. */
export function traceparentBelow({ id, terms: { traceparent, traced } }: LeaseRow): string | undefined {
  return traced && traceparent ? contextOf(traceparent, id) : traceparent;
}
