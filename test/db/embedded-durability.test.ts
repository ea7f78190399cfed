import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startChild } from "../support/child.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { CLI } from "../support/process.js";
import { requires } from "../support/requires.js";
import { scratchDirectory } from "../support/scratch.js";

/** Serves under strace, which shows what reaches the kernel whatever PGlite believes. */
async function traced(dataDir: string) {
  const trace = join(scratchDirectory(), "trace");
  const strace = ["-f", "--seccomp-bpf", "-qq", "-y", "-o", trace, "-e", "trace=/^(f(data)?sync|rename.*)$"];
  const serve = [CLI, "serve", "--data-dir", dataDir, "--http-port=0", "--grpc-port=0"];
  const child = startChild("strace", [...strace, process.execPath, ...serve], { orphanSignal: "TERM" });
  onTestFinished(async () => void (await child.kill("SIGTERM")));
  const [, pid] = await child.waitFor(/"pid":(\d+)/, "stderr");
  let ended = false;
  async function stop(): Promise<void> {
    if (!ended) process.kill(Number(pid), "SIGTERM");
    ended = true;
    await child.exited;
  }
  onTestFinished(stop);
  const [, url = ""] = await child.waitFor(/HTTP (\S+),/);
  return { url, grpcPort: 0, stop, calls: () => readFileSync(trace, "utf8") };
}

function syncedIn(calls: string): string[] {
  return Array.from(calls.matchAll(/sync\(\d+<([^>]+)>/g), ([, path = ""]) => path);
}

test.runIf(requires("strace"))(
  "a new cluster, every commit and a directory that is opened reach the disk",
  async () => {
    const dataDir = join(realpathSync(scratchDirectory()), "new/data");
    const cluster = join(dataDir, "postgres");
    const first = await traced(dataDir);
    const [before = "", after = ""] = first.calls().split(/rename.*postgres\.new", .*postgres"/);
    const draft = ["", "/PG_VERSION", "/global/pg_control", "/base/5", "/base/5/1259", "/pg_wal"];
    expect(syncedIn(before)).toEqual(expect.arrayContaining(draft.map((name) => `${cluster}.new${name}`)));
    expect(syncedIn(after)).toEqual(expect.arrayContaining([dataDir, dirname(dataDir), dirname(dirname(dataDir))]));

    const fleet = fleetOf(await freshNamespace(first));
    const walSyncs = () => syncedIn(first.calls()).filter((path) => /pg_wal\/[\dA-F]{24}$/.test(path)).length;
    for (let commit = 0; commit < 50; commit++) {
      const earlier = walSyncs();
      await fleet.put(`agent-${commit}`, ["job:*"]);
      expect(walSyncs()).toBeGreaterThan(earlier);
    }
    await first.stop();

    // A closed cluster may be one that 0.1.0 left, or that was just unpacked.
    const files = readdirSync(cluster, { recursive: true, encoding: "utf8" }).map((name) => join(cluster, name));
    const synced = new Set(syncedIn((await traced(dataDir)).calls()));
    expect([cluster, ...files].filter((path) => !synced.has(path))).toEqual([]);
  },
);
