import { statfsSync } from "node:fs";
import type { Gauge } from "../disk.js";

const MIB = 1024 * 1024;
/** Enough for the turn that is under way, a new file of WAL and a checkpoint. */
const RESERVE_MIB = 64;
/** Well above the reserve, so that the first writes do not stop the next ones. */
const RESUME_MIB = 96;
/** A new cluster takes 40 MiB. */
const CREATE_MIB = 128;
const CHECK_MS = 10;

/** Infinity where the file system does not say. A write that fails is then the only sign of a full disk. */
function freeMib(directory: string): number {
  try {
    const { bavail, bsize, blocks } = statfsSync(directory);
    return blocks === 0 ? Infinity : Math.floor((bavail * bsize) / MIB);
  } catch {
    return Infinity;
  }
}

function shortage(directory: string, neededMib: number): Error | undefined {
  const free = freeMib(directory);
  if (free >= neededMib) return undefined;
  return new Error(`its disk has ${free} MiB free, and the embedded database needs ${neededMib} MiB; free some space`);
}

export function requireRoomToCreate(directory: string): void {
  const error = shortage(directory, CREATE_MIB);
  if (error) throw error;
}

/** Stops writes while there is still room, since the embedded database crashes when it cannot write its WAL. */
export function embeddedGauge(directory: string): Gauge {
  let checked = -Infinity;
  return {
    shortage() {
      if (performance.now() - checked < CHECK_MS) return undefined;
      checked = performance.now();
      return shortage(directory, RESERVE_MIB) && shortage(directory, RESUME_MIB);
    },
    hasRoom: async () => !shortage(directory, RESUME_MIB),
  };
}
