import { chmod, mkdir, mkdtemp, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import type { Logger } from "pino";
import { createTeardown, type Teardown } from "../teardown.js";
import { catchUpOnUpkeep, prepareCluster } from "./cluster.js";
import { clusterIn, refuseIfMoved } from "./data-directory.js";
import { lockDirectory } from "./directory-lock.js";
import { DurablePGlite } from "./pglite.js";
import { embeddedGauge } from "./room.js";

/** A socket's whole path must fit in 104 bytes on macOS and 108 on Linux. */
const MAX_SOCKET_DIR_BYTES = 85;
const RESTART_MS = 1_000;
const LONGEST_RESTART_MS = 30_000;

/** The directory for the sockets, by a path that is short enough. Only the owner may enter: they take no password. */
async function socketDirectory(dataDir: string, teardown: Teardown): Promise<string> {
  const directory = join(dataDir, "run");
  await mkdir(directory, { recursive: true, mode: 0o700 });
  await chmod(directory, 0o700);
  if (Buffer.byteLength(directory) <= MAX_SOCKET_DIR_BYTES) return directory;
  // Not TMPDIR, which may itself be too long.
  const alias = await mkdtemp("/tmp/caproute-");
  teardown.add(() => rm(alias, { recursive: true, force: true }));
  await symlink(directory, join(alias, "run"));
  return join(alias, "run");
}

/** Serves the cluster on a socket until the teardown runs. */
async function serve(cluster: string, path: string, teardown: Teardown, log: Logger): Promise<DurablePGlite> {
  const db = await DurablePGlite.open(cluster);
  teardown.add(() => db.close());
  await catchUpOnUpkeep(db, cluster, log);
  await rm(path, { force: true });
  // The pool holds one connection, but its replacement can arrive before the old one is seen to close.
  const server = new PGLiteSocketServer({ db, path, maxConnections: 4 });
  await server.start();
  teardown.add(() => server.stop());
  return db;
}

/** Does what a postmaster would: starts the database, and starts it again after a crash. */
async function supervise(cluster: string, path: string, teardown: Teardown, log: Logger): Promise<void> {
  const running = createTeardown();
  teardown.add(running.run);
  const stop = new AbortController();
  const gauge = embeddedGauge(cluster);
  let restarting: Promise<void> | undefined;
  teardown.add(async () => {
    stop.abort();
    await restarting;
  });

  async function start(): Promise<void> {
    const { crashed } = await serve(cluster, path, running, log);
    void crashed.then((err) => {
      if (!stop.signal.aborted) restarting = restart(err);
    });
  }

  async function restart(err: Error): Promise<void> {
    log.error({ err }, "the embedded database crashed; it starts again once its disk has room");
    await running.run();
    for (let pause = RESTART_MS; await sleep(pause, true, { signal: stop.signal }).catch(() => false); ) {
      if (!(await gauge.hasRoom())) continue;
      try {
        return await start();
      } catch (err) {
        await running.run();
        log.error({ err }, "the embedded database did not start; it will be tried again");
        pause = Math.min(pause * 2, LONGEST_RESTART_MS);
      }
    }
  }

  await start();
}

/** Starts PGlite in `dataDir`, an absolute path, and answers with the directory of its socket. */
export async function startEmbedded(dataDir: string, teardown: Teardown, log: Logger): Promise<string> {
  const socketDir = await socketDirectory(dataDir, teardown);
  teardown.add(await lockDirectory(socketDir));
  refuseIfMoved(dataDir);
  const cluster = clusterIn(dataDir);
  await prepareCluster(cluster, log);
  await supervise(cluster, join(socketDir, ".s.PGSQL.5432"), teardown, log);
  return socketDir;
}
