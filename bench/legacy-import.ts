import { freshNamespace } from "../test/support/clients.js";
import { legacyAgentsCsv } from "../test/support/legacy-csv.js";
import { startPostgres } from "../test/support/postgres.js";
import { runCli, type ServerProcess, startServerProcess } from "../test/support/process.js";
import { scratchDirectory } from "../test/support/scratch.js";
import type { Measure } from "./contestant.js";

async function secondsToImport(server: ServerProcess, count: number): Promise<number> {
  const { namespace } = await freshNamespace(server);
  const input = legacyAgentsCsv(count);
  const start = performance.now();
  const { stdout, stderr } = await runCli(["import", "legacy", "-", "--server", server.url, "-n", namespace], {
    input,
  });
  if (!stdout.includes(`Applied: ${count} created`)) throw new Error(`the import failed: ${stderr}`);
  return (performance.now() - start) / 1_000;
}

/** How the time of `caproute import legacy` grows. One agent's time is taken off, since start-up would flatter it. */
export const legacyImport: Measure = async (_schedule, defer) => {
  const postgres = await startPostgres();
  defer(() => postgres.close());
  const stores = {
    PostgreSQL: { databaseUrl: await postgres.createDatabase() },
    embedded: { dataDir: scratchDirectory() },
  };
  const report = ["Import of agents with 8 capabilities each, one run (target: a ratio near 10, which is linear)", ""];
  for (const [name, storage] of Object.entries(stores)) {
    const server = await startServerProcess(storage);
    defer(() => server.kill("SIGTERM"));
    const one = await secondsToImport(server, 1);
    const small = await secondsToImport(server, 1_000);
    const large = await secondsToImport(server, 10_000);
    const times = `1 in ${one.toFixed(1)} s, 1,000 in ${small.toFixed(1)} s, 10,000 in ${large.toFixed(1)} s`;
    report.push(`${name}: ${times}; ratio ${((large - one) / (small - one)).toFixed(1)}`);
  }
  return report;
};
