import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { type Child, startChild } from "../support/child.js";
import { bundled } from "../support/paths.js";
import type { Replica } from "./cluster.js";
import { type Network, startProxy } from "./proxy.js";
import { monotonicNow, type ProcessLog, type Run, type TaskHistory } from "./task-history.js";

const CAPACITY = 3;
const HEARTBEAT_TTL_MS = 3_000;

/** An SDK agent in a process of its own, which reaches each replica through a proxy of its own. */
export interface Worker {
  readonly log: ProcessLog;
  /** Resolves once it listens for assignments. */
  readonly ready: Promise<unknown>;
  /** Resolves once its whole log has been read. */
  kill(): Promise<void>;
  /** Returns what thaws it. */
  freeze(): () => void;
  /** Cuts it off from every replica, and returns what heals that. */
  partition(): () => void;
}

export interface WorkerSetting {
  readonly replicas: readonly Replica[];
  readonly history: TaskHistory;
  /** Gets the last words of each process that ends without being killed. */
  readonly errors: string[];
}

function record(child: Child, { runs }: ProcessLog): void {
  createInterface(child.process.stdout as Readable).on("line", (line) => {
    if (!line.startsWith("{")) return;
    const { run: id, time, ...fields } = JSON.parse(line);
    if ("taskId" in fields) runs.push({ ...fields, id, start: time, end: Infinity, returned: false });
    else Object.assign(runs.findLast((run) => run.id === id) as Run, { end: time, returned: fields.returned });
  });
}

/** It uses the replica at `first` until that fails it. */
export async function startWorker(setting: WorkerSetting, name: string, first: number): Promise<Worker> {
  const { replicas, history, errors } = setting;
  const inOrder = [...replicas.slice(first), ...replicas.slice(0, first)];
  const networks: Network[] = await Promise.all(inOrder.map(({ port }) => startProxy(port)));
  const url = networks.map(({ port }) => `http://127.0.0.1:${port}`);
  const options = { group: "workers", name, url, capacity: CAPACITY, heartbeatTtlMs: HEARTBEAT_TTL_MS };
  const child = startChild(process.execPath, [bundled("test/faults/worker.js"), JSON.stringify(options)], {
    env: {},
  });
  const log: ProcessLog = { name, capacity: CAPACITY, runs: [], freezes: [] };
  history.processes.push(log);
  record(child, log);
  void child.exited.then(
    ({ signal, stderr }) => signal === "SIGKILL" || errors.push(`${name} crashed: ${stderr.slice(-2_000)}`),
  );
  return {
    log,
    ready: child.waitFor(/^ready$/m),
    async kill() {
      const exited = child.kill();
      const killed = monotonicNow();
      await exited;
      for (const run of log.runs) if (run.end === Infinity) run.end = killed;
      for (const network of networks) network.close();
    },
    freeze() {
      const start = monotonicNow();
      child.process.kill("SIGSTOP");
      return () => {
        child.process.kill("SIGCONT");
        log.freezes.push({ start, end: monotonicNow() });
      };
    },
    partition() {
      const heals = networks.map((network) => network.partition());
      return () => {
        for (const heal of heals) heal();
      };
    },
  };
}
