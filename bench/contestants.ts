import { fileURLToPath } from "node:url";
import { toJsonString } from "@bufbuild/protobuf";
import { LeaseResponseSchema, ReleaseResponseSchema } from "../src/gen/caproute/v1/routing_pb.js";
import { startChild } from "../test/support/child.js";
import { type Clients, freshNamespace } from "../test/support/clients.js";
import { query, startPostgres } from "../test/support/postgres.js";
import { type ServerProcess, startServerProcess } from "../test/support/process.js";
import type { Contestant, Defer } from "./contestant.js";
import { openChannel } from "./grpc-channel.js";
import { leaseCycle } from "./lease-cycle.js";
import { AGENT_COUNT, CALLERS, NAMESPACE, patternsOf, requirementSets } from "./workload.js";

const AGENTS_PER_CALL = 1_000;

/** The built server with the whole fleet, on a PostgreSQL of its own. */
export interface Router {
  readonly server: ServerProcess;
  readonly clients: Clients;
  /** The database's version and durability, as it reports them. */
  readonly database: string;
}

export async function startRouter(defer: Defer): Promise<Router> {
  const postgres = await startPostgres({ fsync: true });
  defer(() => postgres.close());
  const server = await startServerProcess({ databaseUrl: await postgres.createDatabase() });
  defer(() => server.kill("SIGTERM"));
  const clients = await freshNamespace(server, { namespace: NAMESPACE });
  const agents = Array.from({ length: AGENT_COUNT }, (_, index) => ({
    name: `agent-${index}`,
    capabilities: patternsOf(index),
    capacity: 4,
  }));
  for (let start = 0; start < agents.length; start += AGENTS_PER_CALL) {
    await clients.admin.applyFleet({ agents: agents.slice(start, start + AGENTS_PER_CALL) });
  }
  const [settings] = await query<{ version: string; fsync: string }>(
    postgres.url,
    "select split_part(current_setting('server_version'), ' ', 1) as version, current_setting('fsync') as fsync",
  );
  return { server, clients, database: `PostgreSQL ${settings?.version} (fsync ${settings?.fsync})` };
}

export function singleCalls(name: string, grpcPort: number, defer: Defer): Contestant {
  const channel = openChannel(grpcPort);
  defer(() => channel.close());
  return { name, callers: CALLERS, cycle: leaseCycle(channel) };
}

/** Starts a grpc-js process that repeats one of the router's real answers, so that messages are of the same size. */
export async function constantAnswers({ clients }: Router, defer: Defer): Promise<Contestant> {
  const grant = await clients.routing.lease({ requiredCapabilities: requirementSets()[0] });
  const ending = await clients.routing.release({ leaseId: grant.leaseId });
  const child = startChild(process.execPath, [
    fileURLToPath(new URL("constant-server.js", import.meta.url)),
    toJsonString(LeaseResponseSchema, grant),
    toJsonString(ReleaseResponseSchema, ending),
  ]);
  defer(() => child.kill());
  const [, port] = await child.waitFor(/^port (\d+)\n/);
  return singleCalls("grpc-js, constant answer", Number(port), defer);
}
