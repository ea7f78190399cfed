import type { Stage } from "./stage.js";

/** What the bystanders live through. It answers with its outcome in words, and throws if that is a wrong one. */
export type Disturbance = () => Promise<string>;

/** Something that one token or one event can do to a server. */
export interface Case {
  /** The full size, and what it counts. */
  readonly size: number;
  readonly unit: string;
  /** The most that the disturbance may take, where a target says. */
  readonly mostSeconds?: number;
  /** The server's process is stopped on purpose, so only its processor time counts as a stall. */
  readonly suspends?: true;
  /** Builds the state, which is not measured. */
  prepare(stage: Stage, size: number): Promise<Disturbance>;
}

export const A_DAY = { seconds: 86_400n };

export function listOf<T>(length: number, entry: (n: number) => T): T[] {
  return Array.from({ length }, (_, n) => entry(n));
}

/** Different texts of one length. */
export function longTexts(count: number, length: number, prefix: string): string[] {
  return listOf(count, (n) => `${prefix}-${n}-`.padEnd(length, "x"));
}
