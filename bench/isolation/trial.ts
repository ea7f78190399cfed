import { setTimeout as sleep } from "node:timers/promises";
import { type Postgres, query } from "../../test/support/postgres.js";
import type { ServerProcess } from "../../test/support/process.js";
import type { Build } from "../builds.js";
import type { Defer } from "../contestant.js";
import { peaksOf } from "../probed-server.js";
import type { Peaks } from "../stall-probe.js";
import { type Experience, prepareBystanders } from "./bystanders.js";
import type { Case } from "./case.js";
import { Stage } from "./stage.js";

const PREPARE_SECONDS = 300;
const DISTURB_SECONDS = 90;
const PROBE_SECONDS = 15;

/** One run of a case at one size. What a failure kept from being measured is unset. */
export interface Trial {
  readonly size: number;
  outcome?: string;
  failure?: string;
  seconds?: number;
  experience?: Experience;
  /** The highest of any replica. */
  peaks?: Omit<Peaks, "heapNow">;
  /** The heap of the server before the case was prepared. */
  idleHeap?: number;
  logLines?: number;
}

function within<T>(seconds: number, what: string, work: Promise<T>): Promise<T> {
  const overdue = sleep(seconds * 1_000, undefined, { ref: false }).then(() => {
    throw new Error(`${what} took over ${seconds} s`);
  });
  return Promise.race([work, overdue]);
}

async function deathOf({ exited }: ServerProcess): Promise<never> {
  const { code, signal, stderr } = await exited;
  throw new Error(`the server died (${stderr.includes("heap out of memory") ? "out of memory" : (signal ?? code)})`);
}

async function highestPeaks(servers: readonly ServerProcess[]): Promise<Trial["peaks"]> {
  const all = await within(PROBE_SECONDS, "a stall", Promise.all(servers.map(peaksOf)));
  const most = (key: keyof Peaks): number => Math.max(...all.map((peaks) => peaks[key]));
  return { wall: most("wall"), own: most("own"), cpu: most("cpu"), heap: most("heap"), rss: most("rss") };
}

function firstLineOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).split("\n", 1)[0] ?? "";
}

/** Fills in `trial` as it goes, so that a failure leaves what was measured before it. */
async function observe(trial: Trial, { prepare }: Case, stage: Stage, ended: AbortSignal): Promise<void> {
  const prepared = stage.start().then(async () => {
    const bystanders = await prepareBystanders(stage, ended);
    trial.idleHeap = (await peaksOf(stage.server)).heapNow;
    return { bystanders, disturb: await prepare(stage, trial.size) };
  });
  const { bystanders, disturb } = await within(PREPARE_SECONDS, "preparing", prepared);
  const death = Promise.race(stage.servers.map(deathOf));
  death.catch(() => {});
  await highestPeaks(stage.servers);
  await bystanders.start();
  const start = performance.now();
  try {
    trial.outcome = await within(DISTURB_SECONDS, "the case", Promise.race([disturb(), death]));
    trial.seconds = (performance.now() - start) / 1_000;
  } catch (error) {
    trial.failure = firstLineOf(error);
  }
  trial.experience = await bystanders.stop();
  trial.logLines = stage.servers.reduce((sum, server) => sum + server.stderr().split("\n").length - 1, 0);
  trial.peaks = await Promise.race([death, highestPeaks(stage.servers)]);
}

/** Runs a case on a new server and database. A server that dies or hangs is a result, and no error. */
export async function runTrial(
  postgres: Postgres,
  { cli }: Build,
  subject: Case,
  size: number,
  defer: Defer,
): Promise<Trial> {
  const end = new AbortController();
  defer(() => end.abort());
  const stage = new Stage(await postgres.createDatabase(), cli, end.signal);
  const trial: Trial = { size };
  await observe(trial, subject, stage, end.signal).catch((error: unknown) => {
    trial.failure = firstLineOf(error);
  });
  end.abort();
  // Its vacuums would run during the next case.
  await query(postgres.url, `drop database ${new URL(stage.databaseUrl).pathname.slice(1)} with (force)`);
  return trial;
}
