// The demo's process: its server, its temporary directory and its end.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import { createClient } from "../../sdk/client.js";
import { createTeardown, type Teardown } from "../../store/teardown.js";
import { createLog } from "../server-log.js";
import { printNextSteps } from "../shared/next-steps.js";
import { printLines } from "../shared/output.js";
import { withProgress } from "../shared/progress.js";
import { clockText } from "../shared/time.js";
import { createDesk, POLICY } from "./desk.js";
import { playStory } from "./story.js";

const COMMANDS = ["agents", "explain tool:search", "dispatch skill:write --wait"];

async function startThrowawayServer(httpPort: number, teardown: Teardown): Promise<string> {
  const { startServer } = await import("../../replica/server.js");
  const dataDir = await mkdtemp(join(tmpdir(), "caproute-demo-"));
  teardown.add(() => rm(dataDir, { recursive: true, force: true }));
  const server = await startServer({
    host: "127.0.0.1",
    httpPort,
    grpcPort: 0,
    dataDir,
    auth: "none",
    corsOrigins: [],
    starter: false,
    limits: DEFAULT_LIMITS,
    log: createLog("warn", process.stderr.isTTY ? "text" : "json"),
  });
  teardown.add(() => server.close());
  return server.url;
}

/** Runs until a signal or the end of its time, and leaves nothing behind. */
export async function runDemo(httpPort: number, durationMs: number): Promise<void> {
  const stop = new AbortController();
  // The listeners stay, because npm passes on the Ctrl-C that the terminal has already delivered.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
  const teardown = createTeardown();
  try {
    const url = await withProgress("Creating a throwaway database", () => startThrowawayServer(httpPort, teardown), 0);
    if (stop.signal.aborted) return;
    // All three are given, since an agent would otherwise take the user's own from the environment.
    const access = { url, namespace: "default", token: "unchecked" };
    const client = createClient(access);
    teardown.add(async () => client.close());
    const desk = createDesk(access);
    teardown.add(desk.stop);
    await desk.start();
    await client.admin.applyFleet(POLICY);
    printLines(
      "The demo is a support desk: triage agents take tickets, delegate a search, and",
      "hand the reply to writers, who share a quota and have a canary.",
    );
    printNextSteps(url, COMMANDS, { page: "/#/overview?window=5m" });
    printLines(`It stops on Ctrl-C, or by itself at ${clockText(Date.now() + durationMs)}, and deletes its data.`, "");
    setTimeout(() => stop.abort(), durationMs).unref();
    await playStory(client, desk, stop.signal);
  } finally {
    await withProgress("Stopping", teardown.run);
  }
  printLines("", "The demo has stopped, and its data is deleted.");
}
