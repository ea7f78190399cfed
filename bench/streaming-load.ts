// Takes an order on each line of its input, has that many running tasks emit, and answers with the order's number and its outcome.
import { EventEmitter, on } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgent } from "../src/sdk/agent/agent.js";
import { createClient } from "../src/sdk/client.js";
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
  /** Events stored a second. */
  readonly rate: number;
  /** Milliseconds from `emit` to the watcher. */
  readonly p50: number;
  readonly p99: number;
}

/** Tasks that stay for the next order, so that a round holds their events and not their starts and ends. */
interface Crew {
  /** Resolves when every event is stored and, if anyone watches, has arrived. Gives each one's delay. */
  emit(count: number): Promise<number[]>;
}

const crews = new Map<string, Crew>();

async function startCrew({ namespace, tasks, perSecond, agentUrl, watcherUrl }: Order): Promise<Crew> {
  const group = `emitter-${crews.size}`;
  const gap = 1_000 / perSecond;
  const bus = new EventEmitter().setMaxListeners(0);
  const finished = on(bus, "finished");
  let delays: number[] = [];
  async function untilFinished(parts: number): Promise<void> {
    for (let n = 0; n < parts; n++) await finished.next();
  }

  const agent = createAgent({ url: agentUrl, namespace, group, capacity: tasks, handleSignals: false });
  agent.capability(`job:${group}`, async (task) => {
    const orders = on(bus, "order");
    let n = 0;
    bus.emit("finished");
    for await (const [count] of orders) {
      // Tasks are out of step with each other, as real ones are.
      const start = performance.now() + Math.random() * gap;
      for (let at = 0; at < count; at++) {
        await sleep(Math.max(0, start + at * gap - performance.now()));
        await task.emit({ text: "a few words of an answer", n: n++, isLast: at === count - 1, at: performance.now() });
      }
      // It resolves once the events before it are stored.
      await task.checkpoint({ n });
      bus.emit("finished");
    }
  });
  await agent.start();

  const caller = createClient({ url: agentUrl, namespace });
  const watcher = watcherUrl === undefined ? undefined : createClient({ url: watcherUrl, namespace });
  async function dispatchAndWatch(): Promise<void> {
    const { taskId } = await caller.dispatch(`job:${group}`, {}, { ttlMs: 3_600_000 });
    let expected = 0;
    for await (const { event } of watcher?.watchTask(taskId) ?? []) {
      if (!event) continue;
      if (event.n !== expected++) throw new Error(`event ${event.n} came in place of ${expected - 1}`);
      delays.push(performance.now() - Number(event.at));
      if (event.isLast) bus.emit("finished");
    }
  }
  for (let n = 0; n < tasks; n++) void dispatchAndWatch();
  await untilFinished(tasks);

  return {
    async emit(count) {
      delays = [];
      bus.emit("order", count);
      await untilFinished(watcher ? 2 * tasks : tasks);
      return delays;
    },
  };
}

async function carryOut(order: Order): Promise<Outcome> {
  const key = `${order.agentUrl} ${order.watcherUrl}`;
  const crew = crews.get(key) ?? (await startCrew(order));
  crews.set(key, crew);
  const count = Math.ceil(order.seconds * order.perSecond);
  const started = performance.now();
  const delays = await crew.emit(count);
  const rate = (order.tasks * count * 1_000) / (performance.now() - started);
  return { rate, p50: quantile(delays, 0.5), p99: quantile(delays, 0.99) };
}

let orders = 0;
for await (const line of createInterface({ input: process.stdin }))
  console.log(`${++orders} ${JSON.stringify(await carryOut(JSON.parse(line)))}`);
process.exit();
