import { open, readdir } from "node:fs/promises";
import { dirname, join } from "node:path";

/** Syncs that are under way together share the file system's journal commits. */
const AT_ONCE = 16;

async function syncPath(path: string): Promise<void> {
  const file = await open(path, "r");
  await file.sync().finally(() => file.close());
}

/** Puts a directory and all that it holds on the disk. */
export async function syncTree(directory: string): Promise<void> {
  const entries = await readdir(directory, { recursive: true });
  const paths = [directory, ...entries.map((entry) => join(directory, entry))].values();
  async function syncRest(): Promise<void> {
    for (const path of paths) await syncPath(path);
  }
  await Promise.all(Array.from({ length: AT_ONCE }, syncRest));
}

/** Makes the name of `path` last, and those of the directories above it, any of which may be new. */
export async function syncParents(path: string): Promise<void> {
  await syncPath(dirname(path));
  for (let directory = dirname(path); directory !== dirname(directory); directory = dirname(directory)) {
    await syncPath(dirname(directory)).catch((error: NodeJS.ErrnoException) => {
      // A directory that is closed to this user, or cannot be synced at all, holds nothing that it has just made.
      if (!/^(EACCES|EPERM|EINVAL|EROFS|ENOTSUP)$/.test(error.code ?? "")) throw error;
    });
  }
}
