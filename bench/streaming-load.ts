// Takes an order on each line of its input, runs that many emitting tasks, and answers with the order's number and its outcome.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgent } from "../src/sdk/agent/agent.js";
import { createClient, TaskState } from "../src/sdk/client.js";
import { quantile } from "./rounds.js";

export interface Order {
  readonly namespace: string;
  readonly tasks: number;
  readonly perSecond: number;
  readonly seconds: number;
  readonly agentUrl: string;
  /** Unset means that nobody watches. */
  readonly watcherUrl?: string;
}

export interface Outcome {
  /** Events stored a second, from the dispatch to the last result. */
  readonly rate: number;
  /** Milliseconds from `emit` to the watcher. */
  readonly p50: number;
  readonly p99: number;
}

const jobs = new Map<string, string>();

/** One agent for each replica, which stays for the next order. */
async function jobAt({ agentUrl: url, namespace, tasks }: Order): Promise<string> {
  const known = jobs.get(url);
  if (known) return known;
  const group = `emitter-${jobs.size}`;
  const agent = createAgent({ url, namespace, group, capacity: tasks, handleSignals: false });
  agent.capability(`job:${group}`, async (task) => {
    const { gap, count } = task.input as { gap: number; count: number };
    // Tasks are out of step with each other, as real ones are.
    const start = performance.now() + Math.random() * gap;
    for (let n = 0; n < count; n++) {
      await sleep(Math.max(0, start + n * gap - performance.now()));
      await task.emit({ text: "a few words of an answer", n, at: performance.now() });
    }
    return {};
  });
  await agent.start();
  jobs.set(url, `job:${group}`);
  return `job:${group}`;
}

async function carryOut(order: Order): Promise<Outcome> {
  const { namespace, tasks, perSecond, seconds, agentUrl, watcherUrl } = order;
  const job = await jobAt(order);
  const caller = createClient({ url: agentUrl, namespace });
  const watcher = watcherUrl === undefined ? undefined : createClient({ url: watcherUrl, namespace });
  const input = { gap: 1_000 / perSecond, count: Math.ceil(seconds * perSecond) };
  const delays: number[] = [];

  async function runOne(): Promise<void> {
    let ended = await (watcher ? caller.dispatch(job, input) : caller.runTask(job, input));
    let expected = 0;
    for await (const { event, task } of watcher?.watchTask(ended.taskId) ?? []) {
      if (task) ended = task;
      else if (event.n === expected++) delays.push(performance.now() - Number(event.at));
      else throw new Error(`event ${event.n} came in place of ${expected - 1}`);
    }
    if (ended.state !== TaskState.SUCCEEDED) throw new Error(`a task did not succeed: ${ended.error}`);
    if (watcher && expected !== input.count) throw new Error(`${expected} of ${input.count} events came`);
  }

  const started = performance.now();
  await Promise.all(Array.from({ length: tasks }, runOne));
  const rate = (tasks * input.count * 1_000) / (performance.now() - started);
  caller.close();
  watcher?.close();
  return { rate, p50: quantile(delays, 0.5), p99: quantile(delays, 0.99) };
}

let orders = 0;
for await (const line of createInterface({ input: process.stdin }))
  console.log(`${++orders} ${JSON.stringify(await carryOut(JSON.parse(line)))}`);
process.exit();
