import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import type { Client, QueryResult } from "pg";
import { Connection, type Statements } from "../connection.js";
import { connectionLost } from "../unavailable.js";
import { withSettings } from "./transaction-settings.js";

/** How long a server may stay silent over a statement, unless its sender says otherwise. */
const SILENCE_MS = 5_000;

/**
 * A connection to a PostgreSQL server. It gives each transaction its settings, and fails a statement over which the
 * server goes silent. `statement_timeout` cannot do that: it needs a server that is still there, and does not cover a commit.
 */
export class ServerConnection extends Connection {
  /** Begins each statement, so that the backend can be found in `pg_stat_activity`, behind PgBouncer too. */
  readonly tag = `/* caproute ${randomUUID()} */`;
  /** The backend's process id, unless a pooler made it up. */
  readonly pid: number;
  readonly #socket: Socket;

  /** `abandoned` is told when a statement was failed while the server may still be working on it. */
  constructor(client: Client, abandoned: (connection: ServerConnection) => void) {
    super(client);
    this.#socket = client.connection.stream as Socket;
    this.pid = Number(Reflect.get(client, "processID"));
    client.on("notice", ({ routine }) => {
      // Someone cancelled the wait for a standby. The server goes on to answer COMMIT, for what a failover would lose.
      if (routine === "SyncRepWaitForLSN")
        this.fail(connectionLost("the commit did not reach the synchronous standby"));
    });
    this.#socket.on("timeout", () => {
      // It also fires on an idle connection, which may be given a statement before the check below runs.
      if (this.unanswered.size === 0) return;
      const { bytesRead } = this.#socket;
      // After a stall of this process, timers run before the answer that is already waiting has been read.
      setImmediate(() => {
        if (this.unanswered.size === 0 || this.#socket.bytesRead !== bytesRead || this.unfit) return;
        this.fail(connectionLost("the database went silent"));
        abandoned(this);
      });
    });
  }

  protected override async exchange(own: Statements, silenceMs = SILENCE_MS): Promise<QueryResult[]> {
    if (this.#socket.timeout !== silenceMs) this.#socket.setTimeout(silenceMs);
    const { statements, ownResults } = this.inTransaction ? { statements: own } : withSettings(own);
    const results = await super.exchange(
      typeof statements === "string"
        ? this.tag + statements
        : statements.map((statement) => ({ ...statement, text: this.tag + statement.text })),
    );
    return ownResults?.(results) ?? results;
  }
}
