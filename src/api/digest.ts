import { hash } from "node:crypto";
import { compareText } from "../core/words.js";

/** PostgreSQL, and some clients, give a map's keys in an order of their own. */
function canonical(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b)));
}

/** A short hash, which is the same on every replica for equal values. */
export function digestOf(values: readonly unknown[]): string {
  return hash("sha256", JSON.stringify(values, canonical), "base64url").slice(0, 16);
}
