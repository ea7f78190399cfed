import { writeFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { query, startPostgres } from "../../test/support/postgres.js";
import { barChart } from "../chart.js";
import type { Measure } from "../contestant.js";
import { cpuOf, postmasterOf } from "../cpu.js";
import { markdownTable, targetsOf, whole } from "../report.js";
import { median, quantile } from "../rounds.js";
import { ENTRIES, type Entrant, enter, type Key } from "./entrants.js";
import { CONCURRENCY, PRODUCERS } from "./system.js";

/** Half of what a namespace may queue. */
const MOST_IN_A_ROUND = 50_000;
const LONE_TURN_MS = 250;
/** Lets the task before be completed, so that the next is alone. */
const LONE_PAUSE_MS = 10;
const SETTLING_MS = 60_000;

interface Score {
  readonly entrant: Entrant;
  readonly rates: number[];
  readonly lone: number[];
  /** The tasks of all rounds, and their microseconds in the producer, the worker, the server and PostgreSQL. */
  tasks: number;
  cpu: number[];
}

/** Waits until the ends of the first `total` tasks are stored, and checks that each ran once. */
async function settle({ name, settled, ran }: Entrant, total: number): Promise<void> {
  const deadline = performance.now() + SETTLING_MS;
  do {
    if (performance.now() > deadline) throw new Error(`${name} left tasks unfinished`);
    await setTimeout(100);
  } while (!(await settled()));
  const { runs } = await ran({ total });
  if (runs !== total) throw new Error(`${name} ran ${total} tasks ${runs} times`);
}

async function runRound(entrant: Entrant, seconds: number): Promise<{ count: number; rate: number }> {
  const { start, end, count, total } = await entrant.send({ callers: PRODUCERS, seconds, most: MOST_IN_A_ROUND });
  const { last } = await entrant.ran({ total });
  await settle(entrant, total);
  return { count, rate: (count * 1_000) / ((entrant.system === "runTask" ? end : last) - start) };
}

async function runLoneTurn({ entrant, lone }: Score): Promise<void> {
  let total = 0;
  for (const over = performance.now() + LONE_TURN_MS; performance.now() < over; await setTimeout(LONE_PAUSE_MS)) {
    const sent = await entrant.send({ callers: 1, seconds: 0, most: 1 });
    total = sent.total;
    const { last } = await entrant.ran({ total });
    lone.push((entrant.system === "runTask" ? sent.end : last) - sent.start);
  }
  await settle(entrant, total);
}

function tablesOf(scores: readonly Score[]): string[] {
  const speeds = scores.map(({ entrant, rates, lone }) => [
    entrant.name,
    whole(median(rates)),
    `${whole(Math.min(...rates))} to ${whole(Math.max(...rates))}`,
    ...[0.5, 0.99].map((share) => (lone.length > 0 ? quantile(lone, share).toFixed(2) : "")),
    whole(lone.length),
  ]);
  const costs = scores.map(({ entrant, tasks, cpu }) => [
    entrant.name,
    ...[...cpu, cpu.reduce((sum, micros) => sum + (micros || 0), 0) || Number.NaN].map((micros) =>
      Number.isNaN(micros) ? "" : whole(micros / tasks),
    ),
  ]);
  return [
    ...markdownTable(["Contestant", "Tasks/s", "Range", "A lone task: p50 ms", "p99 ms", "Lone tasks"], speeds),
    "",
    ...markdownTable(["CPU for each task, µs", "Producer", "Worker", "Server", "PostgreSQL", "All"], costs),
  ];
}

function verdictsOf(scores: readonly Score[]): string[] {
  function ratio(figure: "rates" | "lone", key: Key): number | undefined {
    const [ours, theirs] = ["caproute", key].map((one) => scores.find(({ entrant }) => entrant.key === one));
    return (ours && theirs && median(ours[figure]) / median(theirs[figure])) || undefined;
  }
  return targetsOf([
    { name: "Tasks, to graphile-worker with addJob", ratio: ratio("rates", "add-job"), must: 2, aim: 5 },
    { name: "Tasks, to graphile-worker with addJobs", ratio: ratio("rates", "add-jobs"), must: 0.2, aim: 1 },
    { name: "A lone task, to graphile-worker's", ratio: ratio("lone", "add-job"), must: 1.2, aim: 0.7, atMost: true },
  ]);
}

/** Tasks through caproute's SDKs, beside the job queues that a Node team would pick instead. */
export const tasks: Measure = async (settings, defer) => {
  const { rounds, seconds, warmUpSeconds, baseline, only, chart } = settings;
  if (only?.includes("baseline") && !baseline) throw new Error("--only baseline needs --baseline");
  const keys = (Object.keys(ENTRIES) as Key[]).filter((key) => only?.includes(key) ?? (key !== "baseline" || baseline));
  const postgres = await startPostgres({ fsync: true });
  defer(() => postgres.close());
  const postmaster = await postmasterOf(postgres.url);
  const [cluster] = await query<{ version: string }>(
    postgres.url,
    "select split_part(current_setting('server_version'), ' ', 1) as version",
  );
  const scores: Score[] = [];
  for (const key of keys)
    scores.push({ entrant: await enter(key, postgres, settings, defer), rates: [], lone: [], tasks: 0, cpu: [] });
  const inTurn = (round: number): Score[] => (round % 2 === 0 ? scores : scores.toReversed());

  for (const { entrant } of scores) await runRound(entrant, warmUpSeconds);
  for (let round = 0; round < rounds; round++) {
    for (const score of inTurn(round)) {
      const pids = [...score.entrant.pids, postmaster];
      const before = cpuOf(pids);
      const { count, rate } = await runRound(score.entrant, seconds);
      score.cpu = cpuOf(pids).map((micros, at) => (score.cpu[at] ?? 0) + micros - (before[at] ?? 0));
      score.tasks += count;
      score.rates.push(rate);
    }
  }
  // A profile is of the race alone. A lone task takes other code than a crowd does, so it is warmed up too.
  for (const { entrant } of settings.cpuProf ? [] : scores)
    await settle(entrant, (await entrant.send({ callers: 1, seconds: warmUpSeconds, most: MOST_IN_A_ROUND })).total);
  for (let turn = 0; turn < (settings.cpuProf ? 0 : rounds * seconds); turn++) {
    for (const score of inTurn(turn)) await runLoneTurn(score);
  }

  if (chart !== undefined) {
    const bars = scores.map(({ entrant: { name }, rates }) => {
      return { name, value: median(rates), highlighted: name.startsWith("caproute") };
    });
    await writeFile(chart, barChart("Tasks dispatched and run per second", bars));
  }
  return [
    `Tasks from the first dispatch to the last handler: ${PRODUCERS} producers, one worker running ${CONCURRENCY} at once, ` +
      `PostgreSQL ${cluster?.version} (fsync on)`,
    `caproute speaks ${settings.protocol}, with token auth and the record on. Every task ran once.`,
    "",
    ...tablesOf(scores),
    "",
    ...verdictsOf(scores),
  ];
};
