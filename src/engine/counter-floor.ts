// A restore or a failover can take a namespace's counter back, but not the clock. So the counter never gives a number
// below the clock's. No namespace draws numbers as fast as the clock does, so the clock is above every lost number.

// 0.1.0 advanced counters by the same epoch and rate, so neither may change.
const EPOCH = Date.UTC(2020, 0);
const NUMBERS_PER_MS = 100;
/**
 * An id has twelve hexadecimal digits, which this clock would fill in 2109; 2^53 is 32 times further. A clock that
 * reads later than this is taken for wrong, because a counter cannot come down again and longer ids would not sort.
 */
const LATEST = Date.UTC(2100, 0);

/** New numbers are above this one when the database's clock reads `clock`. */
export function counterFloor(clock: number): number {
  return clock < LATEST ? Math.max(0, clock - EPOCH) * NUMBERS_PER_MS : 0;
}

/** For how many milliseconds the clock will stay below a counter. */
export function leadOverClock(counter: number, clock: number): number {
  return (counter - counterFloor(clock)) / NUMBERS_PER_MS;
}
