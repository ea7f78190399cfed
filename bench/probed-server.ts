import type { ServerProcess } from "../test/support/process.js";

/** The options of Node with which a server answers `memoryOf`. */
export const PROBE_ARGS: readonly string[] = [
  "--expose-gc",
  "--import",
  new URL("memory-probe.js", import.meta.url).href,
];

/** A server's memory after a full collection. Each call needs a label of its own. */
export async function memoryOf(server: ServerProcess, label: string): Promise<NodeJS.MemoryUsage> {
  server.process.stdin?.write(`${label}\n`);
  const [, usage = ""] = await server.waitFor(new RegExp(`^${label} (.+)\n`, "m"));
  return JSON.parse(usage);
}
