import { TURN_WEIGHT } from "./inbox.js";

/** How finely work is cut. The simulator passes in much smaller figures. */
export interface Pace {
  /** Long work pauses after this long, so that the event loop turns. */
  readonly sliceMs: number;
  /** What each piece of a turn may take: the due work, the urgent commands, the others. */
  readonly turnMs: number;
  readonly turnRows: number;
}

export const USUAL_PACE: Pace = { sliceMs: 10, turnMs: 50, turnRows: TURN_WEIGHT };
