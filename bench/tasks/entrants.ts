import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Role as TokenRole } from "../../src/gen/caproute/v1/token_pb.js";
import { startChild } from "../../test/support/child.js";
import { type Postgres, query } from "../../test/support/postgres.js";
import type { Defer, Settings } from "../contestant.js";
import { startRouter } from "../contestants.js";
import { GROUP } from "./caproute.js";
import type { Ask, Role, SystemName } from "./end-process.js";
import type { Access } from "./system.js";

const END_PROCESS = fileURLToPath(new URL("end-process.js", import.meta.url));
const PATIENCE_MS = 300_000;

interface Entry {
  readonly name: string;
  readonly system: SystemName;
  /** For a peer: its rows of tasks that have not ended. */
  readonly unfinished?: string;
}

const GRAPHILE_JOBS = "graphile_worker.jobs";

/** The contestants, by the names that `--only` takes. */
export const ENTRIES = {
  caproute: { name: "caproute", system: "dispatch" },
  "run-task": { name: "caproute, runTask to its result", system: "runTask" },
  baseline: { name: "baseline", system: "dispatch" },
  "add-job": { name: "graphile-worker, addJob", system: "addJob", unfinished: GRAPHILE_JOBS },
  "add-jobs": { name: "graphile-worker, addJobs", system: "addJobs", unfinished: GRAPHILE_JOBS },
  "pg-boss": {
    name: "pg-boss",
    system: "pgBoss",
    unfinished: "pgboss.job where name = 'bench' and state < 'completed'",
  },
} satisfies Record<string, Entry>;

export type Key = keyof typeof ENTRIES;

/** A contestant's running processes. */
export interface Entrant extends Pick<Entry, "name" | "system"> {
  readonly key: Key;
  readonly send: Ask<"producer">;
  readonly ran: Ask<"worker">;
  /** Of the producer, the worker and the server, if there is one. */
  readonly pids: readonly (number | undefined)[];
  /** Whether every task's end is stored. */
  settled(): Promise<boolean>;
}

interface Backend extends Record<Role, Access>, Pick<Entrant, "settled"> {
  readonly pid?: number;
}

function profiling({ cpuProf }: Settings, key: Key, part: string): string[] {
  if (cpuProf === undefined) return [];
  return ["--cpu-prof", `--cpu-prof-dir=${join(cpuProf, `${key}-${part}`)}`];
}

async function startCaproute(key: Key, postgres: Postgres, settings: Settings, defer: Defer): Promise<Backend> {
  const cli = key === "baseline" ? settings.baseline : undefined;
  const options = { postgres, agents: 0, auth: true, server: { cli, nodeArgs: profiling(settings, key, "server") } };
  const { server, clients, token } = await startRouter(defer, options);
  const agent = await clients.tokens.createToken({ role: TokenRole.AGENT, principal: `agent:${GROUP}` });
  const { protocol } = settings;
  const access = { cli, protocol, url: protocol === "grpc" ? `http://127.0.0.1:${server.grpcPort}` : server.url };
  async function settled(): Promise<boolean> {
    const { namespace } = await clients.admin.getNamespace({});
    return namespace?.activeLeases === 0 && namespace.waiterCount === 0;
  }
  return { pid: server.pid, producer: { ...access, token }, worker: { ...access, token: agent.token }, settled };
}

async function startPeer(postgres: Postgres, unfinished: string): Promise<Backend> {
  const url = await postgres.createDatabase();
  const settled = async () => (await query(url, `select from ${unfinished} limit 1`)).length === 0;
  return { producer: { url }, worker: { url }, settled };
}

/** Gives a contestant a database of its own, a process for its worker and one for its producers. */
export async function enter(key: Key, postgres: Postgres, settings: Settings, defer: Defer): Promise<Entrant> {
  const { name, system, unfinished }: Entry = ENTRIES[key];
  const backend = await (unfinished ? startPeer(postgres, unfinished) : startCaproute(key, postgres, settings, defer));

  async function startEnd(role: Role) {
    const child = startChild(process.execPath, [...profiling(settings, key, role), END_PROCESS]);
    const { stdin, stdout } = child.process;
    defer(() => {
      stdin?.end();
      return child.exited;
    });
    const lines = createInterface({ input: stdout as NodeJS.ReadableStream })[Symbol.asyncIterator]();
    async function ask(message: object) {
      stdin?.write(`${JSON.stringify(message)}\n`);
      const overdue = setTimeout(() => void child.kill(), PATIENCE_MS);
      const { done, value } = await lines.next().finally(() => clearTimeout(overdue));
      if (done) throw new Error(`the ${role} of ${name} failed, or waited in vain\n${(await child.exited).stderr}`);
      return JSON.parse(value);
    }
    await ask({ role, system, access: backend[role] });
    return { ask, pid: child.pid };
  }

  const worker = await startEnd("worker");
  const producer = await startEnd("producer");
  const pids = [producer.pid, worker.pid, backend.pid];
  return { key, name, system, send: producer.ask, ran: worker.ask, pids, settled: backend.settled };
}
