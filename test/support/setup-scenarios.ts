import type {} from "vitest";
import type { TestProject } from "vitest/node";
import { createDatabase } from "./postgres.js";
import { startServerProcess } from "./process.js";
import { requiresPostgres } from "./requires.js";
import { scratchDirectory } from "./scratch.js";

declare module "vitest" {
  interface ProvidedContext {
    database: "postgres" | "embedded";
    /** The server that all scenario files of a project share; unset where its database is missing. */
    scenarioServer?: { url: string; grpcPort: number };
  }
}

/** Starts the built server on the project's database. */
export default async function setUpScenarios(project: TestProject): Promise<(() => Promise<void>) | undefined> {
  const embedded = project.getProvidedContext().database === "embedded";
  if (!embedded && !requiresPostgres()) return undefined;
  const server = await startServerProcess(
    embedded
      ? { dataDir: scratchDirectory() }
      : { databaseUrl: await createDatabase(), env: { CAPROUTE_SECRET_KEY: "k".repeat(32) } },
  );
  project.provide("scenarioServer", { url: server.url, grpcPort: server.grpcPort });
  return async () => {
    const { stderr } = await server.kill();
    if (/"level":(50|60|"error"|"fatal")/.test(stderr)) process.stderr.write(`The server logged errors:\n${stderr}`);
  };
}
