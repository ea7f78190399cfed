import type { Version } from "../store.js";

/** How much of a turn's random id the log keeps. */
export const TURN_MARK = 8;

/** A place in a namespace's changes: at the end of a commit, or after some changes of one of its parts. */
export interface Position {
  readonly revision: number;
  /** The start of the turn's id, which tells two histories of one revision apart. */
  readonly turn: string;
  readonly within?: { readonly part: number; readonly count: number } | undefined;
}

export function positionOf({ revision, turnId }: Version): Position {
  return { revision, turn: turnId.slice(0, TURN_MARK) };
}
