import { existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, rename, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import type { Logger } from "pino";
import { clusterIn, refuseIfMoved } from "./data-directory.js";
import { lockDirectory } from "./directory-lock.js";
import type { Teardown } from "./teardown.js";

/** A socket's whole path must fit in 104 bytes on macOS and 108 on Linux. */
const MAX_SOCKET_DIR_BYTES = 85;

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

/** Builds the cluster under another name, so that a start that is killed half-way leaves nothing to be opened. */
async function createCluster(path: string): Promise<void> {
  const draft = `${path}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  await (await PGlite.create(draft)).close();
  await rename(draft, path);
}

/** Starts PGlite in `dataDir`, an absolute path, and answers with the directory of its socket. */
export async function startEmbedded(dataDir: string, teardown: Teardown, log: Logger): Promise<string> {
  const socketDir = await socketDirectory(dataDir, teardown);
  teardown.add(await lockDirectory(socketDir));

  refuseIfMoved(dataDir);
  const cluster = clusterIn(dataDir);
  if (!existsSync(cluster)) {
    log.info({ dataDir }, "creating the embedded database, which takes a few seconds");
    await createCluster(cluster);
  }
  const db = await PGlite.create(cluster);
  teardown.add(() => db.close());

  const path = join(socketDir, ".s.PGSQL.5432");
  await rm(path, { force: true });
  // The pool holds one connection, but its replacement can arrive before the old one is seen to close.
  const server = new PGLiteSocketServer({ db, path, maxConnections: 4 });
  await server.start();
  teardown.add(() => server.stop());
  return socketDir;
}
