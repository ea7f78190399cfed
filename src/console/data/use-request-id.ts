import { useMemo } from "preact/hooks";

// crypto.randomUUID is missing on a page served over plain HTTP from another machine.
export function newRequestId(): string {
  return `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
}

/** An id that lasts while the fields stay the same, so that sending them again is a retry. */
export function useRequestId(fields: unknown): string {
  return useMemo(newRequestId, [JSON.stringify(fields)]);
}
