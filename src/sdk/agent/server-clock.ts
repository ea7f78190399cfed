/** Relates the server's clock to `performance.now()`. Neither side's wall clock has to be right. */
export interface ServerClock {
  /** The server read `serverTime` at some moment between `sent` and `answered`. */
  observe(serverTime: number, sent: number, answered: number): void;
  /** A moment no later than the one at which the server's clock reads `serverTime`. Long past, before any observation. */
  earliest(serverTime: number): number;
}

export function createServerClock(): ServerClock {
  let offset = -Infinity;
  return {
    observe(serverTime, sent, answered) {
      const [least, most] = [sent - serverTime, answered - serverTime];
      // A slow call must not spoil what a quick one showed, unless it proves that the server's clock has moved ahead.
      offset = offset > most ? least : Math.max(offset, least);
    },
    earliest: (serverTime) => serverTime + offset,
  };
}
