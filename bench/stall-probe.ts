// Loaded into the server with --import. It answers each line on stdin with the longest stall since the line before.
import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

/** In milliseconds. Only Linux tells the three apart; elsewhere `own` is all of `wall`. */
export interface Stall {
  /** The longest time in which the server's thread ran no timer. */
  wall: number;
  /** The longest such time without the waits for a core: the server's own work, and its waits for the disk. */
  own: number;
  /** The longest without the waits for the disk too. */
  cpu: number;
}

const SCHEDULER = `/proc/self/task/${process.pid}/schedstat`;
const hasScheduler = existsSync(SCHEDULER);

function clocks(): Stall {
  const [running = 0, waiting = 0] = hasScheduler ? readFileSync(SCHEDULER, "utf8").split(" ").map(Number) : [];
  const wall = performance.now();
  return { wall, own: wall - waiting / 1e6, cpu: running / 1e6 };
}

let longest: Stall = { wall: 0, own: 0, cpu: 0 };
let last = clocks();

setInterval(() => {
  const now = clocks();
  for (const clock of ["wall", "own", "cpu"] as const)
    longest[clock] = Math.max(longest[clock], now[clock] - last[clock]);
  last = now;
}, 5).unref();

createInterface({ input: process.stdin }).on("line", (label) => {
  console.log(`${label} ${JSON.stringify(longest)}`);
  longest = { wall: 0, own: 0, cpu: 0 };
  last = clocks();
});
process.stdin.unref();
