import { setTimeout as sleep } from "node:timers/promises";
import type { SideLoad } from "./contestant.js";

const TICK_MS = 5;

/** `send` gets a number that never repeats. */
export function sideLoad(perSecond: number, send: (n: number) => Promise<unknown>): SideLoad {
  let [sent, answered, totalSeconds] = [0, 0, 0];

  async function run(seconds: number): Promise<void> {
    const start = performance.now();
    const elapsed = (): number => (performance.now() - start) / 1_000;
    const calls: Promise<unknown>[] = [];
    const failures: unknown[] = [];
    function count(): void {
      if (elapsed() <= seconds) answered++;
    }
    for (; elapsed() < seconds; await sleep(TICK_MS)) {
      const due = Math.min(elapsed(), seconds) * perSecond;
      while (calls.length < due) calls.push(send(sent++).then(count, (error) => failures.push(error)));
    }
    await Promise.all(calls);
    totalSeconds += seconds;
    if (failures.length > 0) throw failures[0];
  }
  return { run, rate: () => answered / totalSeconds };
}
