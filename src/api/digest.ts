import { hash } from "node:crypto";
import { withSortedKeys } from "../core/fleet/difference.js";

function canonical(key: string, value: unknown): unknown {
  return typeof value === "bigint" ? String(value) : withSortedKeys(key, value);
}

/** A short hash, which is the same on every replica for equal values. */
export function digestOf(values: readonly unknown[]): string {
  return hash("sha256", JSON.stringify(values, canonical), "base64url").slice(0, 16);
}
