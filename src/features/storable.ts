import { invalid } from "../core/rejection.js";
import { snakeCase } from "../core/words.js";

// With the `u` flag, a surrogate matches only where it stands alone.
const UNSTORABLE = /[\0\p{Surrogate}]/u;

export function isStorable(text: string): boolean {
  return !UNSTORABLE.test(text);
}

/** The path to the first text that PostgreSQL could not store, innermost step first. */
function findUnstorable(value: unknown): string[] | undefined {
  if (typeof value === "string") return UNSTORABLE.test(value) ? [] : undefined;
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return undefined;
  const isMessage = "$typeName" in value;
  for (const key in value) {
    if (isMessage && key.startsWith("$")) continue;
    if (!isMessage && UNSTORABLE.test(key)) return [];
    const path = findUnstorable((value as Record<string, unknown>)[key]);
    if (path)
      return [...path, isMessage ? `.${snakeCase(key)}` : `[${Array.isArray(value) ? key : JSON.stringify(key)}]`];
  }
  return undefined;
}

/** Refuses a request that holds a NUL or a lone surrogate anywhere, before it can fail the turn that it shares. */
export function checkStorable(request: object): void {
  const path = findUnstorable(request);
  if (path)
    throw invalid(
      path.reverse().join("").slice(1, 200),
      "holds a NUL or a lone surrogate, which cannot be stored; remove it",
    );
}
