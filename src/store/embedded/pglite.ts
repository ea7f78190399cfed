import { PGlite } from "@electric-sql/pglite";
import { SyncedFiles } from "./synced-files.js";

const SETTINGS = {
  fsync: "on",
  // In PGlite `fdatasync`, the default, does nothing.
  wal_sync_method: "fsync",
  // Its `fallocate` reserves no space, so a full disk would show only when a checkpoint writes the page.
  file_extend_method: "write_zeros",
  // These only say how many used files of WAL are kept for reuse. A new one must first be filled and synced.
  min_wal_size: "64MB",
  max_wal_size: "64MB",
  // ANALYZE then reads 1,500 rows of a table of any size.
  default_statistics_target: "5",
  // Leaves only what ends the database on stderr.
  log_min_messages: "fatal",
  log_min_error_statement: "panic",
};

const START_PARAMS = [
  ...PGlite.defaultStartParams.filter((parameter) => parameter !== "-F"),
  ...Object.entries(SETTINGS).flatMap(([name, value]) => ["-c", `${name}=${value}`]),
];

/** The status with which PGlite leaves its main loop after an ordinary error. */
const STATEMENT_FAILED = 100;

/**
 * PGlite with durable commits, which notices its own crash. PostgreSQL aborts when it cannot write its WAL. PGlite
 * passes over that, and its next statement would wait for good on a lock that the aborted one held.
 */
export class DurablePGlite extends PGlite {
  #crash: Error | undefined;
  #onCrash: (cause: Error) => void = () => {};
  /** Resolves with PostgreSQL's last words. Nothing runs after that; a new engine recovers from the WAL. */
  readonly crashed: Promise<Error> = new Promise((resolve) => {
    this.#onCrash = resolve;
  });

  static async open(cluster: string): Promise<DurablePGlite> {
    let lastWords: string | undefined;
    function onStderr(line: string): boolean {
      lastWords = /(?:PANIC|FATAL): +(.*)/.exec(line)?.[1] ?? lastWords;
      return false;
    }
    const engine = new DurablePGlite({ fs: new SyncedFiles(cluster), startParams: START_PARAMS, onStderr });
    const explain = (cause: unknown): Error => new Error(lastWords ?? String(cause), { cause });
    await engine.waitReady.catch((cause: unknown) => {
      engine.#abandon();
      throw explain(cause);
    });
    engine.#watchMainLoop(explain);
    return engine;
  }

  #watchMainLoop(explain: (cause: unknown) => Error): void {
    const runtime = this.Module;
    const runOnce = runtime._PostgresMainLoopOnce;
    runtime._PostgresMainLoopOnce = () => {
      try {
        runOnce();
      } catch (error) {
        if ((error as { status?: unknown }).status !== STATEMENT_FAILED) {
          this.#crash = explain(error);
          this.#onCrash(this.#crash);
        }
        throw error;
      }
    };
  }

  /** Closes the files without running any more of PostgreSQL. */
  #abandon(): void {
    const files = this.mod?.FS as { streams: (object | null)[]; close(stream: object): void } | undefined;
    for (const stream of files?.streams ?? []) if (stream) files?.close(stream);
  }

  override execProtocolRawSync(message: Uint8Array): ReturnType<PGlite["execProtocolRawSync"]> {
    return this.#crash ? new Uint8Array(0) : super.execProtocolRawSync(message);
  }

  override async close(): Promise<void> {
    if (this.#crash) this.#abandon();
    else await super.close();
  }
}
