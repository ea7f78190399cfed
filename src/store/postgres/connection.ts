import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import type { Client, QueryResult } from "pg";
import { SETTING_STATEMENTS, withSettings } from "./transaction-settings.js";

/** How long a server may stay silent over a statement, unless its sender says otherwise. */
const SILENCE_MS = 5_000;
const GOODBYE_MS = 1_000;

export interface Statements {
  readonly text: string;
  readonly silenceMs?: number | undefined;
}

/** One result for one statement, and an array for several. */
export type Results = QueryResult | QueryResult[];

/** With a SQLSTATE of the class "connection exception", so that it counts as an outage however it is wrapped. */
function outcomeUnknown(message: string): Error {
  return Object.assign(new Error(message), { code: "08007" });
}

/**
 * A connection to a PostgreSQL server, for the ORM and for sessions alike. It gives each transaction its settings, and
 * fails a statement over which the server goes silent. `statement_timeout` cannot do that: it needs a server that is
 * still there, and does not cover a commit.
 */
export class ServerConnection {
  /** Begins each statement, so that the backend can be found in `pg_stat_activity`, behind PgBouncer too. */
  readonly tag = `/* caproute ${randomUUID()} */`;
  /** The backend's process id, unless a pooler made it up. */
  readonly pid: number;
  /** Set once the connection is unfit for use. knex reads it under this name. */
  __knex__disposed: unknown;
  readonly #client: Client;
  readonly #socket: Socket;
  readonly #closed: Promise<void>;
  /** What fails each statement that the server has not finished with. */
  readonly #unanswered = new Set<(error: Error) => void>();
  #inTransaction = false;

  /** `abandoned` is told when a statement was failed while the server may still be working on it. */
  constructor(client: Client, abandoned: (connection: ServerConnection) => void) {
    this.#client = client;
    this.#socket = client.connection.stream as Socket;
    this.pid = Number(Reflect.get(client, "processID"));
    this.#closed = new Promise((resolve) => client.once("end", resolve));
    client.on("error", (error) => this.#fail(error));
    client.connection.on("readyForQuery", ({ status }: { status: string }) => {
      this.#inTransaction = status !== "I";
    });
    client.on("notice", ({ routine }) => {
      // Someone cancelled the wait for a standby. The server goes on to answer COMMIT, for what a failover would lose.
      if (routine === "SyncRepWaitForLSN")
        this.#fail(outcomeUnknown("the commit did not reach the synchronous standby"));
    });
    this.#socket.on("timeout", () => {
      const { bytesRead } = this.#socket;
      // After a stall of this process, timers run before the answer that is already waiting has been read.
      setImmediate(() => {
        if (this.#unanswered.size === 0 || this.#socket.bytesRead !== bytesRead || this.__knex__disposed) return;
        this.#fail(outcomeUnknown("the database went silent"));
        abandoned(this);
      });
    });
  }

  /** Takes no parameters, which MikroORM writes into the text. knex passes a callback. */
  query(statements: Statements, callback?: (error: unknown, results?: Results) => void): Promise<Results> {
    const answer = new Promise<Results>((resolve, reject) => {
      if (this.__knex__disposed) return reject(outcomeUnknown("the connection to the database was lost"));
      this.#unanswered.add(reject);
      void this.#send(statements)
        .finally(() => {
          this.#unanswered.delete(reject);
          if (this.__knex__disposed) this.end();
        })
        .then(resolve, reject);
    });
    if (callback) answer.then((results) => callback(null, results), callback);
    return answer;
  }

  /** Closes it, which rolls back an open transaction. With a statement out, that happens when the server answers. */
  end(callback?: () => void): void {
    this.__knex__disposed ??= "closed";
    void this.#closed.then(callback);
    if (this.#unanswered.size > 0) return;
    void this.#client.end();
    setTimeout(() => this.destroy(), GOODBYE_MS).unref();
  }

  destroy(): void {
    this.#socket.destroy();
  }

  async #send({ text, silenceMs = SILENCE_MS }: Statements): Promise<Results> {
    if (this.#socket.timeout !== silenceMs) this.#socket.setTimeout(silenceMs);
    const begins = !this.#inTransaction;
    try {
      const results: Results = await this.#client.query(this.tag + (begins ? withSettings(text) : text));
      if (!begins) return results;
      const own = (results as unknown as QueryResult[]).slice(SETTING_STATEMENTS);
      return own.length === 1 ? (own[0] as QueryResult) : own;
    } catch (error) {
      // pg reports an error before the server has said whether a transaction is still open.
      if (!this.__knex__disposed && !Reflect.get(this.#client, "readyForQuery")) await this.#idleOrClosed(error);
      throw error;
    }
  }

  #idleOrClosed(error: unknown): Promise<unknown> | undefined {
    // The server closes the connection after such an error, and its words say more than the closing would.
    if (Reflect.get(Object(error), "severity") === "FATAL") {
      this.__knex__disposed = error;
      return undefined;
    }
    return new Promise<void>((resolve) => {
      const done = (): void => {
        this.#client.off("drain", done).off("end", done);
        resolve();
      };
      this.#client.on("drain", done).on("end", done);
    });
  }

  #fail(error: Error): void {
    this.__knex__disposed ??= error;
    for (const reject of this.#unanswered) reject(error);
  }
}
