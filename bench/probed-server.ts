import { randomUUID } from "node:crypto";
import type { ServerProcess } from "../test/support/process.js";
import type { Peaks } from "./stall-probe.js";

/** The options of Node with which a server answers `memoryOf`. */
export const PROBE_ARGS: readonly string[] = [
  "--expose-gc",
  "--import",
  new URL("memory-probe.js", import.meta.url).href,
];

/** Those with which it answers `peaksOf` instead. */
export const STALL_PROBE_ARGS: readonly string[] = ["--import", new URL("stall-probe.js", import.meta.url).href];

async function ask<Answer>(server: ServerProcess, label: string): Promise<Answer> {
  server.process.stdin?.write(`${label}\n`);
  const [, answer = ""] = await server.waitFor(new RegExp(`^${label} (.+)\n`, "m"));
  return JSON.parse(answer);
}

/** A server's memory after a full collection. Each call needs a label of its own. */
export function memoryOf(server: ServerProcess, label: string): Promise<NodeJS.MemoryUsage> {
  return ask(server, label);
}

/** A server's longest stall and most memory since the call before. */
export function peaksOf(server: ServerProcess): Promise<Peaks> {
  return ask(server, randomUUID());
}
