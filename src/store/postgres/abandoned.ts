import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { Connect } from "./connect.js";
import type { ServerConnection } from "./connection.js";

const LOOK_EVERY_MS = 500;
const ANSWER_MS = 2_000;
const AWAITS_STANDBY = "wait_event is not distinct from 'SyncRep'";
/** With `track_activities` off, a backend shows neither its statement nor what it waits for. */
const UNTRACKED = "state = 'disabled'";

/** Behind a pooler, an idle backend is no longer the connection's own. */
const BACKENDS = `from unnest($1::text[], $2::int[]) own (tag, pid) join pg_stat_activity a
  on starts_with(query, tag) and (state <> 'idle' or a.pid = own.pid) or ${UNTRACKED} and a.pid = own.pid`;

/**
 * The connections over which the server went silent. A backend that waits, for a lock or a standby, does not notice a
 * closed socket, so to close and replace them would fill the server with backends. Each is kept until a look through
 * one more connection shows that its backend is gone.
 */
export class Abandoned {
  /** With what to call when the backend is gone. */
  readonly #connections = new Map<ServerConnection, (() => void) | undefined>();
  readonly #closing = new AbortController();
  #looking = false;

  constructor(
    private readonly connect: Connect,
    private readonly log: Logger,
  ) {}

  add(connection: ServerConnection): void {
    this.#connections.set(connection, undefined);
    if (this.#closing.signal.aborted) this.#drop(connection);
    else if (!this.#looking) void this.#lookUntilGone();
  }

  /** Calls back once a connection is not among these, which may be at once. */
  whenGone(connection: ServerConnection, callback: () => void): void {
    if (this.#connections.has(connection)) this.#connections.set(connection, callback);
    else callback();
  }

  close(): void {
    this.#closing.abort();
    for (const connection of this.#connections.keys()) this.#drop(connection);
  }

  #drop(connection: ServerConnection): void {
    connection.destroy();
    this.#connections.get(connection)?.();
    this.#connections.delete(connection);
  }

  async #lookUntilGone(): Promise<void> {
    this.#looking = true;
    let reported = false;
    do {
      const awaitsStandby = await this.#look().catch((err: unknown) =>
        this.log.debug({ err }, "could not end the backends of silent connections"),
      );
      if (awaitsStandby && !reported)
        this.log.error(
          "commits are waiting for a synchronous standby; bring it back, or change synchronous_standby_names",
        );
      reported ||= awaitsStandby === true;
      await sleep(LOOK_EVERY_MS, undefined, { signal: this.#closing.signal }).catch(() => {});
    } while (!this.#closing.signal.aborted && this.#connections.size > 0);
    this.#looking = false;
  }

  /** Connects anew each time, because after a failover the name leads to another server. */
  async #look(): Promise<boolean> {
    const connections = [...this.#connections.keys()];
    const own = [connections.map(({ tag }) => tag), connections.map(({ pid }) => pid)];
    const client = await this.connect();
    const overdue = setTimeout(() => client.connection.stream.destroy(), ANSWER_MS);
    try {
      const { rows } = await client.query(`select tag, ${AWAITS_STANDBY} as "awaitsStandby" ${BACKENDS}`, own);
      for (const connection of connections) if (!rows.some(({ tag }) => tag === connection.tag)) this.#drop(connection);
      // To end a wait for the standby would show other sessions a commit that a failover can still lose.
      await client.query(
        `select pg_terminate_backend(a.pid) ${BACKENDS} where not (${AWAITS_STANDBY} or ${UNTRACKED})`,
        own,
      );
      return rows.some(({ awaitsStandby }) => awaitsStandby);
    } finally {
      await client.end();
      clearTimeout(overdue);
    }
  }
}
