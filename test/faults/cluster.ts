import { type Child, startChild } from "../support/child.js";
import { connect } from "../support/clients.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { freePort } from "../support/ports.js";
import { type Postgres, startPostgres } from "../support/postgres.js";
import { CLI } from "../support/process.js";
import { AGENTS } from "./history.js";
import { type Network, startProxy } from "./proxy.js";
import { QUOTAS } from "./quotas.js";

const REPLICAS = 3;

/** A server process that keeps its address across restarts. */
export interface Replica {
  readonly port: number;
  readonly fleet: Fleet;
  readonly network: Network;
  start(): Promise<void>;
  kill(): Promise<void>;
  signal(signal: "SIGSTOP" | "SIGCONT"): void;
}

export interface Cluster {
  readonly postgres: Postgres;
  readonly replicas: readonly Replica[];
  /** The last words of each process that ended without being killed. */
  readonly crashes: readonly string[];
  close(): Promise<void>;
}

async function createReplica(program: string, postgres: Postgres, crashes: string[]): Promise<Replica> {
  const network = await startProxy(postgres.port);
  const port = await freePort();
  const databaseUrl = `postgres://postgres@127.0.0.1:${network.port}/postgres`;
  const args = [program, "serve", "--http-port", String(port), "--grpc-port", "0", "--database-url", databaseUrl];
  let child: Child | undefined;
  return {
    port,
    fleet: fleetOf(connect({ url: `http://127.0.0.1:${port}`, grpcPort: 0 })),
    network,
    async start() {
      child = startChild(process.execPath, args, { env: {} });
      void child.exited.then(({ signal, stderr }) => signal === "SIGKILL" || crashes.push(stderr.slice(-2_000)));
      await child.waitFor(/caproute is serving/);
    },
    kill: async () => void (await child?.kill()),
    signal: (signal) => void child?.process.kill(signal),
  };
}

/** Three replicas of `program` on a PostgreSQL of their own, each behind its own proxy, and the agents and quotas. */
export async function startCluster(program: string = CLI, quotas = QUOTAS): Promise<Cluster> {
  const postgres = await startPostgres();
  const replicas: Replica[] = [];
  const crashes: string[] = [];
  async function close(): Promise<void> {
    await Promise.all(replicas.map((replica) => replica.kill()));
    for (const { network } of replicas) network.close();
    await postgres.close();
  }
  try {
    while (replicas.length < REPLICAS) replicas.push(await createReplica(program, postgres, crashes));
    // The others start later, so that even a program that cannot catch up knows the agents.
    await replicas[0]?.start();
    for (const [capability, capacities] of Object.entries(AGENTS))
      for (const [name, capacity] of Object.entries(capacities))
        await replicas[0]?.fleet.put(name, [capability], { capacity });
    for (const quota of quotas) await replicas[0]?.fleet.policy.putQuota({ quota });
    await Promise.all(replicas.slice(1).map((replica) => replica.start()));
  } catch (error) {
    await close();
    throw error;
  }
  return { postgres, replicas, crashes, close };
}
