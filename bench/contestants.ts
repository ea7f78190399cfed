import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import { toJsonString } from "@bufbuild/protobuf";
import { LeaseResponseSchema, ReleaseResponseSchema } from "../src/gen/caproute/v1/routing_pb.js";
import { Role } from "../src/gen/caproute/v1/token_pb.js";
import { type CaprouteClient, createClient, LeaseRefusedError } from "../src/sdk/client.js";
import { type Child, startChild } from "../test/support/child.js";
import { type Clients, freshNamespace } from "../test/support/clients.js";
import { type Postgres, query, startPostgres } from "../test/support/postgres.js";
import { type ServerProcess, type ServerProcessOptions, startServerProcess } from "../test/support/process.js";
import type { Contestant, Cycle, Defer } from "./contestant.js";
import { type Channel, openChannel } from "./grpc-channel.js";
import { addHistory } from "./history.js";
import { batchCycle, leaseCycle, type Work } from "./lease-cycle.js";
import { AGENT_COUNT, CALLERS, NAMESPACE, patternsOf, requirementSets, SLOTS_PER_AGENT } from "./workload.js";

const AGENTS_PER_CALL = 1_000;
export const BATCH_SIZE = 64;
export const BATCH_CALLERS = 8;
export const SDK_CALLERS = 512;

export interface RouterOptions {
  /** Unset means one of its own. */
  readonly postgres?: Postgres;
  readonly agents?: number;
  /** Ended leases to start with. Unset means none. */
  readonly history?: number;
  /** Whether calls need a token. Unset means no. */
  readonly auth?: boolean;
  readonly server?: Pick<ServerProcessOptions, "args" | "cli" | "env" | "nodeArgs">;
}

/** The built server with the whole fleet, on a database of its own. */
export interface Router {
  readonly server: ServerProcess;
  /** With `auth`, these carry the admin token. */
  readonly clients: Clients;
  /** With `auth`, a CALLER token. */
  readonly token: string | undefined;
  readonly databaseUrl: string;
  /** What starts a replica, or the server again. */
  readonly serverOptions: ServerProcessOptions;
  /** The database's version and durability, as it reports them. */
  readonly database: string;
}

export async function startRouter(defer: Defer, options: RouterOptions = {}): Promise<Router> {
  const { agents: agentCount = AGENT_COUNT, history = 0, auth = false } = options;
  const postgres = options.postgres ?? (await startPostgres({ fsync: true }));
  if (!options.postgres) defer(() => postgres.close());
  const databaseUrl = await postgres.createDatabase();
  const adminToken = auth ? randomBytes(32).toString("hex") : undefined;
  const env = {
    ...(adminToken && { CAPROUTE_AUTH: "token", CAPROUTE_ADMIN_TOKEN: adminToken }),
    ...options.server?.env,
  };
  const serverOptions = { ...options.server, env, databaseUrl };
  const server = await startServerProcess(serverOptions);
  defer(() => server.kill("SIGTERM"));
  const clients = await freshNamespace(server, { namespace: NAMESPACE, token: adminToken });
  await addAgents(clients, [...Array(agentCount).keys()]);
  const caller = auth ? await clients.tokens.createToken({ role: Role.CALLER, principal: "service:bench" }) : undefined;
  if (history > 0) await addHistory(databaseUrl, clients, history);
  const [settings] = await query<{ version: string; fsync: string }>(
    postgres.url,
    "select split_part(current_setting('server_version'), ' ', 1) as version, current_setting('fsync') as fsync",
  );
  const database = `PostgreSQL ${settings?.version} (fsync ${settings?.fsync})`;
  return { server, clients, token: caller?.token, databaseUrl, serverOptions, database };
}

/** Adds the agents of the standard fleet that have these numbers. */
export async function addAgents({ admin }: Clients, numbers: readonly number[]): Promise<void> {
  const agents = numbers.map((n) => ({ name: `agent-${n}`, capabilities: patternsOf(n), capacity: SLOTS_PER_AGENT }));
  for (let start = 0; start < agents.length; start += AGENTS_PER_CALL) {
    await admin.applyFleet({ agents: agents.slice(start, start + AGENTS_PER_CALL) });
  }
}

export async function startReplica({ serverOptions }: Router, defer: Defer): Promise<ServerProcess> {
  const replica = await startServerProcess(serverOptions);
  defer(() => replica.kill("SIGTERM"));
  return replica;
}

export interface LoadOptions {
  readonly token?: string;
  readonly callers?: number;
  readonly works?: readonly Work[];
  readonly namespace?: string;
}

export function channelTo(grpcPort: number, defer: Defer, token?: string): Channel {
  const channel = openChannel(grpcPort, token);
  defer(() => channel.close());
  return channel;
}

export function singleCalls(name: string, grpcPort: number, defer: Defer, options: LoadOptions = {}): Contestant {
  const { token, callers = CALLERS, works, namespace } = options;
  return { name, callers, cycle: leaseCycle(channelTo(grpcPort, defer, token), works, namespace) };
}

export function batchCalls(name: string, grpcPort: number, defer: Defer, options: LoadOptions = {}): Contestant {
  const { token, callers = BATCH_CALLERS, works, namespace } = options;
  return { name, callers, cycle: batchCycle(channelTo(grpcPort, defer, token), BATCH_SIZE, works, namespace) };
}

/** The usual callers, who take these cycles in turn. */
export function inRotation(name: string, cycles: readonly Cycle[]): Contestant {
  let sent = 0;
  return { name, callers: CALLERS, cycle: () => (cycles[sent++ % cycles.length] as Cycle)() };
}

export function sdkClient({ server, token }: Router, defer: Defer): CaprouteClient {
  const url = `http://127.0.0.1:${server.grpcPort}`;
  const client = createClient({ url, protocol: "grpc", namespace: NAMESPACE, token });
  defer(() => client.close());
  return client;
}

/** `withLease` hides a failed release, so whoever races this must check that no lease is left. */
export function sdkCalls(name: string, router: Router, defer: Defer): Contestant {
  const client = sdkClient(router, defer);
  const sets = requirementSets();
  let sent = 0;
  const oneCycle = (): number => 1;
  function noneIfRefused(error: unknown): number {
    if (error instanceof LeaseRefusedError) return 0;
    throw error;
  }
  const cycle = (): Promise<number> =>
    client.withLease(sets[sent++ % sets.length] as string[], oneCycle).catch(noneIfRefused);
  return { name, callers: SDK_CALLERS, cycle };
}

/** Starts one of the benchmark's own grpc-js servers. */
export async function startRival(script: string, args: string[], defer: Defer): Promise<Child & { port: number }> {
  const child = startChild(process.execPath, [fileURLToPath(new URL(script, import.meta.url)), ...args]);
  defer(() => child.kill());
  const [, port] = await child.waitFor(/^port (\d+)\n/);
  return { ...child, port: Number(port) };
}

/** Starts a grpc-js process that repeats one of the router's real answers, so that messages are of the same size. */
export async function constantAnswers({ clients, token }: Router, defer: Defer): Promise<Contestant> {
  const grant = await clients.routing.lease({ requiredCapabilities: requirementSets()[0] });
  const ending = await clients.routing.release({ leaseId: grant.leaseId });
  const answers = [toJsonString(LeaseResponseSchema, grant), toJsonString(ReleaseResponseSchema, ending)];
  const { port } = await startRival("constant-server.js", answers, defer);
  return singleCalls("grpc-js, constant answer", port, defer, { token });
}
