// Loaded into the server with --import. It answers each line on stdin with its peaks since the line before.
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

/** Memory is in bytes. */
export interface Peaks extends Stall {
  heap: number;
  rss: number;
  /** The heap at the time of the answer; under `--expose-gc`, after a full collection. */
  heapNow: number;
}

const SCHEDULER = `/proc/self/task/${process.pid}/schedstat`;
const hasScheduler = existsSync(SCHEDULER);

function clocks(): Stall {
  const [running = 0, waiting = 0] = hasScheduler ? readFileSync(SCHEDULER, "utf8").split(" ").map(Number) : [];
  const wall = performance.now();
  return { wall, own: wall - waiting / 1e6, cpu: running / 1e6 };
}

const NONE = { wall: 0, own: 0, cpu: 0, heap: 0, rss: 0 };
let peaks = { ...NONE };
let last = clocks();

function sample(): void {
  const now = clocks();
  for (const clock of ["wall", "own", "cpu"] as const) peaks[clock] = Math.max(peaks[clock], now[clock] - last[clock]);
  last = now;
  const { heapUsed, rss } = process.memoryUsage();
  peaks.heap = Math.max(peaks.heap, heapUsed);
  peaks.rss = Math.max(peaks.rss, rss);
}

setInterval(sample, 5).unref();

createInterface({ input: process.stdin }).on("line", (label) => {
  sample();
  globalThis.gc?.();
  console.log(`${label} ${JSON.stringify({ ...peaks, heapNow: process.memoryUsage().heapUsed } satisfies Peaks)}`);
  peaks = { ...NONE };
  last = clocks();
});
process.stdin.unref();
