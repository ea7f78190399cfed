import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { type CreateTokenRequestSchema, Role } from "../../src/gen/caproute/v1/token_pb.js";
import { type Clients, connect } from "../../test/support/clients.js";
import { query } from "../../test/support/postgres.js";
import { type ServerProcess, startServerProcess } from "../../test/support/process.js";
import { openChannel } from "../grpc-channel.js";
import { STALL_PROBE_ARGS } from "../probed-server.js";
import { NAMESPACE } from "../workload.js";
import { Caller } from "./caller.js";

export const HEAP_MB = 512;
const POLL_MS = 50;

type TokenRequest = MessageInitShape<typeof CreateTokenRequestSchema>;

/** The servers and the database of one run of a case. */
export class Stage {
  /** The first takes the case's calls. */
  readonly servers: ServerProcess[] = [];
  readonly adminToken = randomBytes(32).toString("hex");
  private readonly secretKey = randomBytes(32).toString("hex");

  /** When `ended` aborts, the servers are killed and whatever waits for them fails. */
  constructor(
    readonly databaseUrl: string,
    private readonly cli: string | undefined,
    private readonly ended: AbortSignal,
  ) {}

  get server(): ServerProcess {
    if (!this.servers[0]) throw new Error("no server is running");
    return this.servers[0];
  }

  /** The admin token's clients, in the case's namespace. */
  get clients(): Clients {
    return connect(this.server, { namespace: NAMESPACE, token: this.adminToken });
  }

  /** Starts one more replica, and waits until it says that it is ready. */
  async start(): Promise<void> {
    const server = await startServerProcess({
      databaseUrl: this.databaseUrl,
      cli: this.cli,
      nodeArgs: [`--max-old-space-size=${HEAP_MB}`, "--expose-gc", ...STALL_PROBE_ARGS],
      env: { CAPROUTE_AUTH: "token", CAPROUTE_ADMIN_TOKEN: this.adminToken, CAPROUTE_SECRET_KEY: this.secretKey },
    });
    this.servers.push(server);
    this.atEnd(() => void server.kill());
    await this.until(async () => (await fetch(`${server.url}/readyz`, { method: "HEAD" })).ok);
  }

  async stop(): Promise<void> {
    await Promise.all(this.servers.splice(0).map((server) => server.kill("SIGTERM")));
  }

  /** A new token of the case's namespace, on a connection of its own. By default a CALLER for any user. */
  async caller(request: TokenRequest = { role: Role.CALLER, principal: "user:a", actAs: ["user:*"] }): Promise<Caller> {
    const { token } = await this.clients.tokens.createToken(request);
    const channel = openChannel(this.server.grpcPort, token);
    this.atEnd(() => channel.close());
    return new Caller(channel);
  }

  admin(): Promise<Caller> {
    return this.caller({ role: Role.ADMIN });
  }

  /** Counts stored rows, which costs the server nothing. `rows` is a table and its condition. */
  async count(rows: string): Promise<number> {
    const [found] = await query<{ count: string }>(this.databaseUrl, `select count(*) from ${rows}`);
    return Number(found?.count);
  }

  /** Pauses for longer after a slow check, so that checking takes little of a core. */
  async until(holds: () => Promise<boolean>): Promise<void> {
    for (let start = performance.now(); !(await holds()); start = performance.now())
      await sleep(Math.max(POLL_MS, 4 * (performance.now() - start)), undefined, { signal: this.ended });
  }

  private atEnd(cleanUp: () => void): void {
    if (this.ended.aborted) cleanUp();
    else this.ended.addEventListener("abort", cleanUp);
  }
}
