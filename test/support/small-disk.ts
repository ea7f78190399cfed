import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmdirSync, statfsSync, statSync, truncateSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { requiresThat } from "./requires.js";

const MIB = 1024 * 1024;

/** A file system of its own, in memory, so that filling it harms nothing else. */
export interface SmallDisk {
  readonly path: string;
  /** Takes all the space but this much. */
  fill(leftMib?: number): void;
  /** Gives back this much of what was taken, or all of it. */
  free(mib?: number): void;
}

function mount(mib: number): string | undefined {
  const path = mkdtempSync(join(tmpdir(), "caproute-disk-"));
  if (spawnSync("mount", ["-t", "tmpfs", "-o", `size=${mib}m`, "tmpfs", path]).status === 0) return path;
  rmdirSync(path);
  return undefined;
}

function unmount(path: string): void {
  execFileSync("umount", ["--lazy", path]);
  rmdirSync(path);
}

export function requiresSmallDisk(): boolean {
  const path = mount(1);
  if (path) unmount(path);
  return requiresThat(path !== undefined, "the right to mount a tmpfs (root on Linux)");
}

/** Mounts one until the end of the running test. */
export function smallDisk(mib: number): SmallDisk {
  const path = mount(mib);
  if (!path) throw new Error("cannot mount a tmpfs; guard the test with requiresSmallDisk()");
  onTestFinished(() => unmount(path));
  const filler = join(path, "filler");
  return {
    path,
    fill(leftMib = 0) {
      const { bavail, bsize } = statfsSync(path);
      try {
        appendFileSync(filler, Buffer.alloc(bavail * bsize - leftMib * MIB));
      } catch (error) {
        // The database may have taken some meanwhile.
        if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
      }
    },
    free: (mib = Infinity) => truncateSync(filler, Math.max(0, statSync(filler).size - mib * MIB)),
  };
}
