import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { freshNamespace } from "../test/support/clients.js";
import { startServerProcess } from "../test/support/process.js";
import { scratchDirectory } from "../test/support/scratch.js";
import type { Measure } from "./contestant.js";
import { channelTo } from "./contestants.js";
import { leaseCycle } from "./lease-cycle.js";
import { peaksOf, STALL_PROBE_ARGS } from "./probed-server.js";
import { whole } from "./report.js";
import { drive } from "./soak.js";
import type { Stall } from "./stall-probe.js";
import { AGENT_COUNT, NAMESPACE, patternsOf, SLOTS_PER_AGENT } from "./workload.js";

const SAMPLE_MS = 30_000;
const AGENTS_PER_CALL = 500;
const NODE_ARGS = [...STALL_PROBE_ARGS, "--import", new URL("short-history.js", import.meta.url).href];

function megabytesIn(directory: string): number {
  const names = readdirSync(directory, { recursive: true, encoding: "utf8" });
  const blocks = names.map((name) => statSync(join(directory, name), { throwIfNoEntry: false })?.blocks ?? 0);
  return (blocks.reduce((sum, count) => sum + count, 0) * 512) / 1e6;
}

/** Whether the embedded database's disk use levels off, what its upkeep holds up, and how soon it is back after a kill. */
export const soakEmbedded: Measure = async ({ minutes, rate = 400 }, defer) => {
  const dataDir = scratchDirectory();
  defer(() => rmSync(dataDir, { recursive: true, force: true }));
  const server = await startServerProcess({ dataDir, nodeArgs: NODE_ARGS });
  defer(() => server.kill());
  const { admin } = await freshNamespace(server, { namespace: NAMESPACE });
  for (let start = 0; start < AGENT_COUNT; start += AGENTS_PER_CALL) {
    const agents = Array.from({ length: AGENTS_PER_CALL }, (_, at) => ({
      name: `agent-${start + at}`,
      capabilities: patternsOf(start + at),
      capacity: SLOTS_PER_AGENT,
    }));
    await admin.applyFleet({ agents });
  }
  const cycle = leaseCycle(channelTo(server.grpcPort, defer));
  // The vacuums that the import calls for are no part of the soak.
  await drive(cycle, 5_000, rate);
  await peaksOf(server);

  const rows: string[] = [];
  const stalls: Stall[] = [];
  const start = performance.now();
  while (rows.length < (minutes * 60_000) / SAMPLE_MS) {
    const reached = await drive(cycle, SAMPLE_MS, rate);
    const stall = await peaksOf(server);
    stalls.push(stall);
    const sizes = [megabytesIn(dataDir), megabytesIn(join(dataDir, "postgres/pg_wal"))];
    const cells = [reached, ...sizes, stall.wall, stall.own, stall.cpu].map(whole);
    rows.push(`| ${((performance.now() - start) / 60_000).toFixed(1)} | ${cells.join(" | ")} |`);
    console.error(`soak-embedded: ${rows.at(-1)}`);
  }

  let running = server;
  async function secondsToRestart(signal: NodeJS.Signals): Promise<string> {
    await running.kill(signal);
    const ended = performance.now();
    running = await startServerProcess({ dataDir });
    if (!(await leaseCycle(channelTo(running.grpcPort, defer))())) throw new Error("no grant after the restart");
    return ((performance.now() - ended) / 1_000).toFixed(1);
  }
  defer(() => running.kill());
  const [afterKill, afterStop] = [await secondsToRestart("SIGKILL"), await secondsToRestart("SIGTERM")];
  const longest = (clock: keyof Stall): string => whole(Math.max(...stalls.map((stall) => stall[clock])));
  return [
    `Embedded soak: ${minutes} minutes of single calls on ${whole(AGENT_COUNT)} agents, with a minute of history ` +
      "(target: level disk use)",
    "",
    "| Minute | Cycles/s | Disk MB | WAL MB | Longest stall, ms | Without waits for a core | CPU alone |",
    "| - | - | - | - | - | - | - |",
    ...rows,
    "",
    `Longest stall: ${longest("wall")} ms, or ${longest("own")} ms without waits for a core (target: at most 250)`,
    `From kill -9 to the next grant: ${afterKill} s (target: under 10); after a clean stop: ${afterStop} s`,
  ];
};
