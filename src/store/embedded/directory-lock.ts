import { randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import { readdir, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

const ATTEMPTS = 4;

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code !== "ECONNREFUSED" && code !== "ENOENT";
  } finally {
    socket.destroy();
  }
}

async function hasRival(directory: string, own: string): Promise<boolean> {
  for (const name of await readdir(directory)) {
    if (name === own || !name.startsWith("lock-")) continue;
    if (await isListening(join(directory, name))) return true;
    await rm(join(directory, name), { force: true });
  }
  return false;
}

/**
 * Takes a directory for this process, and answers with the function that gives it up. The lock is a listening socket,
 * which the kernel closes however its process ends, so neither a kill nor a reused process id can leave it held.
 * Each contender listens before it looks for others, so two can never both win.
 */
export async function lockDirectory(directory: string): Promise<() => Promise<void>> {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const own = `lock-${randomBytes(4).toString("hex")}`;
    const server = createServer((socket) => socket.destroy()).listen(join(directory, own));
    await once(server, "listening");
    const unlock = async (): Promise<void> => void (await once(server.close(), "close"));
    if (!(await hasRival(directory, own))) return unlock;
    // Two that start together see each other, and both step back.
    await unlock();
    await setTimeout(randomInt(10, 100));
  }
  throw new Error("another caproute is using it; stop that one first");
}
