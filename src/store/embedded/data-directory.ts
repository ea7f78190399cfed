import { closeSync, existsSync, fsyncSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const MOVED = "moved";

export function clusterIn(dataDir: string): string {
  return join(dataDir, "postgres");
}

/** From now on no server opens the directory: two copies would grant the same slots, and honour revoked tokens. */
export function markMoved(dataDir: string, destination: string): void {
  writeFileSync(join(dataDir, MOVED), `${destination}\n`, { flush: true });
  const directory = openSync(dataDir, "r");
  try {
    fsyncSync(directory);
  } finally {
    closeSync(directory);
  }
}

export function refuseIfMoved(dataDir: string): void {
  const mark = join(dataDir, MOVED);
  if (!existsSync(mark)) return;
  throw new Error(
    `its data was moved to PostgreSQL at ${readFileSync(mark, "utf8").trim()}; ` +
      `give that --database-url, or delete the file "${MOVED}" to go back to this older copy`,
  );
}
