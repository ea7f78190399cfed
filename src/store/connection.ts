import pg from "pg";
import type { Statement } from "./database.js";
import { sendPipelined } from "./pipeline.js";
import { connectionLost, isConnectivity } from "./unavailable.js";

const GOODBYE_MS = 1_000;
const UNTRANSLATABLE_CHARACTER = "22P05";

export type Statements = string | readonly Statement[];

function endsInCommit(statements: Statements): boolean {
  const text = typeof statements === "string" ? statements : (statements.at(-1)?.text ?? "");
  return /(^|[\s;])commit;?$/i.test(text.slice(-10));
}

/** One connection, for the ORM and for sessions alike. Each of its errors has a code. */
export class Connection {
  /** Why it must not be used again. */
  unfit: unknown;
  protected inTransaction = false;
  /** What fails each statement that the server has not finished with. */
  protected readonly unanswered = new Set<(error: Error) => void>();
  readonly #client: pg.Client;
  readonly #closed: Promise<void>;
  #ready = true;

  constructor(client: pg.Client) {
    this.#client = client;
    this.#closed = new Promise((resolve) => client.once("end", resolve));
    client.on("error", (error) => this.fail(error instanceof pg.DatabaseError ? error : connectionLost(error)));
    client.connection.prependListener("readyForQuery", ({ status }: { status: string }) => {
      this.inTransaction = status !== "I";
      this.#ready = true;
    });
  }

  /** As knex calls it. It takes no parameters, because MikroORM escapes values into the text. */
  query({ text }: Statement, callback: (error: unknown, results?: pg.QueryResult | pg.QueryResult[]) => void): void {
    // The protocol would end the statement there, and the server would call that a broken connection.
    const answer = text.includes("\0")
      ? Promise.reject(Object.assign(new Error("a NUL cannot be stored"), { code: UNTRANSLATABLE_CHARACTER }))
      : this.send(text);
    answer.then((results) => callback(null, results.length === 1 ? results[0] : results), callback);
  }

  send(statements: Statements, silenceMs?: number): Promise<pg.QueryResult[]> {
    return new Promise((resolve, reject) => {
      if (this.unfit) return reject(connectionLost("the connection to the database was lost"));
      this.unanswered.add(reject);
      void this.exchange(statements, silenceMs)
        .finally(() => {
          this.unanswered.delete(reject);
          if (this.unfit) this.end();
        })
        .then((results) => {
          // A commit after an error does not fail, but answers so.
          const undone = results.at(-1)?.command === "ROLLBACK" && endsInCommit(statements);
          if (undone) reject(new Error("the commit was rolled back, after an earlier error"));
          else resolve(results);
        }, reject);
    });
  }

  ping(): void {
    // If it fails, so does the transaction's next statement.
    if (this.inTransaction && this.unanswered.size === 0) this.send("select").catch(() => undefined);
  }

  /** Ends an open transaction, by closing the connection if it has to. */
  async rollBack(): Promise<void> {
    if (this.inTransaction && !this.unfit) await this.send("rollback").catch(() => this.end());
  }

  /** Closes it, which rolls back an open transaction. With a statement out, that happens when the server answers. */
  end(callback?: () => void): void {
    this.unfit ??= "closed";
    void this.#closed.then(callback);
    if (this.unanswered.size > 0) return;
    void this.#client.end();
    setTimeout(() => this.destroy(), GOODBYE_MS).unref();
  }

  destroy(): void {
    this.#client.connection.stream.destroy();
  }

  protected async exchange(statements: Statements, _silenceMs?: number): Promise<pg.QueryResult[]> {
    const client = this.#client;
    this.#ready = false;
    try {
      if (typeof statements === "string") return [await client.query(statements)].flat();
      return await sendPipelined(client, statements);
    } catch (thrown) {
      const error = thrown instanceof pg.DatabaseError ? thrown : connectionLost(thrown);
      if (isConnectivity(error)) this.unfit ??= error;
      // pg reports an error before the server has said whether a transaction is still open.
      if (!this.unfit && !this.#ready) await this.#idleOrClosed();
      throw error;
    }
  }

  protected fail(error: Error): void {
    this.unfit ??= error;
    for (const reject of this.unanswered) reject(error);
  }

  #idleOrClosed(): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        this.#client.off("drain", done).off("end", done);
        resolve();
      };
      this.#client.on("drain", done).on("end", done);
    });
  }
}
