import { setImmediate } from "node:timers/promises";
import pg from "pg";
import { inParallel } from "../in-parallel.js";
import { CONCURRENCY, type Payload, type System } from "./system.js";

const QUEUE = "bench";
/** The sizes on graphile-worker's performance page. pg-boss names none, and gets the same. */
const FETCHED_AT_ONCE = 500;
/** Connections stay open, or a peer would have to make them again after the others' rounds. */
const POOL = { max: 25, idleTimeoutMillis: 0 };

// The parts of the peers that are used, so that the other measures compile and run without them.
interface Graphile {
  Logger: new (factory: () => (level: string, message: string) => void) => object;
  run(options: object): Promise<unknown>;
  makeWorkerUtils(options: object): Promise<{
    addJob(identifier: string, payload: Payload): Promise<unknown>;
    addJobs(jobs: { identifier: string; payload: Payload }[]): Promise<unknown>;
  }>;
}

interface Boss {
  start(): Promise<unknown>;
  createQueue(name: string): Promise<void>;
  send(name: string, data: Payload): Promise<unknown>;
  work(name: string, options: object, handler: (jobs: { data: Payload }[]) => Promise<void>): Promise<string>;
  notifyWorker(id: string): void;
}

const load = <Module>(name: string): Promise<Module> => import(name);

async function graphileOn(connectionString: string) {
  const graphile = await load<Graphile>("graphile-worker");
  const pgPool = new pg.Pool({ connectionString, ...POOL });
  // By default it logs a line for each job.
  const logger = new graphile.Logger(() => (level, message) => {
    if (level === "error") console.error(message);
  });
  return { graphile, options: { pgPool, logger } };
}

export const addJob: System = {
  async producer({ url }) {
    const { graphile, options } = await graphileOn(url);
    const utils = await graphile.makeWorkerUtils(options);
    return (payload) => utils.addJob(QUEUE, payload);
  },
  async worker({ url }, handle) {
    const { graphile, options } = await graphileOn(url);
    const worker = {
      concurrentJobs: CONCURRENCY,
      localQueue: { size: FETCHED_AT_ONCE },
      completeJobBatchDelay: 0,
      failJobBatchDelay: 0,
    };
    await graphile.run({ ...options, taskList: { [QUEUE]: handle }, preset: { worker } });
  },
};

/** The calls of one turn of the event loop go as one statement. */
export const addJobs: System = {
  ...addJob,
  async producer({ url }) {
    const { graphile, options } = await graphileOn(url);
    const utils = await graphile.makeWorkerUtils(options);
    const jobs: { identifier: string; payload: Payload }[] = [];
    let stored: Promise<unknown>;
    return (payload) => {
      if (jobs.push({ identifier: QUEUE, payload }) === 1)
        stored = setImmediate().then(() => utils.addJobs(jobs.splice(0)));
      return stored;
    };
  },
};

async function bossOn(connectionString: string): Promise<Boss> {
  const { default: PgBoss } = await load<{ default: new (options: object) => Boss }>("pg-boss");
  const boss = new PgBoss({ connectionString, ...POOL });
  await boss.start();
  await boss.createQueue(QUEUE);
  return boss;
}

export const pgBoss: System = {
  async producer({ url }) {
    const boss = await bossOn(url);
    return (payload) => boss.send(QUEUE, payload);
  },
  async worker({ url }, handle) {
    const boss = await bossOn(url);
    // Half a second is its shortest interval. A worker that is notified fetches again without that pause.
    const id = await boss.work(QUEUE, { batchSize: FETCHED_AT_ONCE, pollingIntervalSeconds: 0.5 }, async (jobs) => {
      await inParallel(jobs.length, CONCURRENCY, async (at) => handle(jobs[at]?.data as Payload));
      boss.notifyWorker(id);
    });
  },
};
