// Not proper-lockfile, which lets two waiters take over one stale lock. Both would then spend the same refresh token,
// and an issuer that rotates them ends the login for that.
import { mkdir, rm, stat, utimes } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

const [POLL_MS, TOUCH_MS, STALE_MS, PATIENCE_MS] = [50, 1_000, 10_000, 45_000];

async function take(lock: string): Promise<boolean> {
  try {
    await mkdir(lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
}

async function isStale(lock: string): Promise<boolean> {
  const found = await stat(lock).catch(() => undefined);
  return found !== undefined && Math.abs(Date.now() - found.mtimeMs) > STALE_MS;
}

const release = (lock: string): Promise<void> => rm(lock, { recursive: true, force: true });

/** Removes the lock of a process that was killed. One waiter does so at a time, or it could remove the next holder's. */
async function clearIfStale(lock: string): Promise<void> {
  if (!(await isStale(lock))) return;
  const clearing = `${lock}.clearing`;
  if (await isStale(clearing)) await release(clearing);
  if (!(await take(clearing))) return;
  if (await isStale(lock)) await release(lock);
  await release(clearing);
}

/** Runs `work` while no other process does so for this file. The lock is a folder beside it, which its holder keeps touching. */
export async function withLock<Result>(file: string, work: () => Promise<Result>): Promise<Result> {
  const lock = `${file}.lock`;
  const giveUpAt = performance.now() + PATIENCE_MS;
  while (!(await take(lock))) {
    if (performance.now() > giveUpAt) throw new Error(`another caproute command still holds ${lock}; try again`);
    await clearIfStale(lock);
    await sleep(POLL_MS);
  }
  const touching = setInterval(() => utimes(lock, new Date(), new Date()).catch(() => {}), TOUCH_MS);
  try {
    return await work();
  } finally {
    clearInterval(touching);
    await release(lock);
  }
}
