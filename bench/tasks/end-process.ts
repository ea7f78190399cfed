// A producer or a worker. It answers each line of JSON on stdin with one on stdout, and exits when stdin ends.
import { createInterface } from "node:readline";
import { dispatch, runTask } from "./caproute.js";
import { addJob, addJobs, pgBoss } from "./peers.js";
import type { Access, System } from "./system.js";

const SYSTEMS = { dispatch, runTask, addJob, addJobs, pgBoss };
export type SystemName = keyof typeof SYSTEMS;

/** Milliseconds on the machine's monotonic clock, which all processes share. */
const now = (): number => Number(process.hrtime.bigint()) / 1e6;

async function producer(system: System, access: Access) {
  const send = await system.producer(access);
  let total = 0;
  return async ({ callers, seconds, most }: { callers: number; seconds: number; most: number }) => {
    const before = total;
    const start = now();
    async function sendUntilTheEnd(): Promise<void> {
      do await send({ n: total++ });
      while (total - before < most && now() < start + seconds * 1_000);
    }
    await Promise.all(Array.from({ length: callers }, sendUntilTheEnd));
    return { start, end: now(), count: total - before, total };
  };
}

async function worker(system: System, access: Access) {
  const seen = new Set<number>();
  let runs = 0;
  let last = Number.NaN;
  let onRun = (): void => {};
  await system.worker(access, ({ n }) => {
    last = now();
    runs++;
    seen.add(n);
    onRun();
  });
  /** Waits until that many different tasks have run. */
  return ({ total }: { total: number }) =>
    new Promise<{ last: number; runs: number }>((resolve) => {
      onRun = () => {
        if (seen.size >= total) resolve({ last, runs });
      };
      onRun();
    });
}

const ROLES = { producer, worker };
export type Role = keyof typeof ROLES;
export type Ask<Of extends Role> = Awaited<ReturnType<(typeof ROLES)[Of]>>;

let answer: Ask<Role> | undefined;
createInterface({ input: process.stdin })
  .on("line", async (line) => {
    const message = JSON.parse(line);
    if (answer) return console.log(JSON.stringify(await answer(message)));
    answer = await ROLES[message.role as Role](SYSTEMS[message.system as SystemName], message.access);
    console.log("{}");
  })
  .on("close", () => process.exit());
