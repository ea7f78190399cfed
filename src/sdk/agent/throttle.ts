/** Makes a call when its turn has come, first come first served. */
export type Throttle = <Reply>(call: () => Promise<Reply>) => Promise<Reply>;

/** Lets `most` calls be under way. One stops counting after `overdueMs`, so a silent replica holds up no others for long. */
export function createThrottle(most: number, overdueMs: number): Throttle {
  const waiting: (() => void)[] = [];
  let free = most;
  return async (call) => {
    if (free > 0) free--;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    let counts = true;
    function makeWay(): void {
      if (!counts) return;
      counts = false;
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
    const timer = setTimeout(makeWay, overdueMs);
    try {
      return await call();
    } finally {
      clearTimeout(timer);
      makeWay();
    }
  };
}
