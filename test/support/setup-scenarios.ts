import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type {} from "vitest";
import type { TestProject } from "vitest/node";
import { createDatabase } from "./postgres.js";
import { type ServerProcess, startServerProcess } from "./process.js";
import { requiresPostgres } from "./requires.js";
import { migratedDataDir } from "./templates.js";

declare module "vitest" {
  interface ProvidedContext {
    database: "postgres" | "embedded";
    /** Answers with the address of the server that a project's scenarios share; unset where its database is missing. */
    scenarioServer?: string;
  }
}

/** Starts the built server on the project's database, once a scenario asks. An idle one would slow the other tests. */
export default async function setUpScenarios(project: TestProject): Promise<(() => Promise<void>) | undefined> {
  const embedded = project.getProvidedContext().database === "embedded";
  if (!embedded && !requiresPostgres()) return undefined;
  const start = async () =>
    startServerProcess(
      embedded
        ? { dataDir: await migratedDataDir() }
        : { databaseUrl: await createDatabase(), env: { CAPROUTE_SECRET_KEY: "k".repeat(32) } },
    );
  let server: Promise<ServerProcess> | undefined;
  const desk = createServer((_, response) => {
    server ??= start();
    server.then(
      ({ url, grpcPort }) => response.end(JSON.stringify({ url, grpcPort })),
      (error: unknown) => response.writeHead(500).end(String(error)),
    );
  });
  await once(desk.listen(0, "127.0.0.1"), "listening");
  project.provide("scenarioServer", `http://127.0.0.1:${(desk.address() as AddressInfo).port}`);
  return async () => {
    desk.close().closeAllConnections();
    const { stderr = "" } = (await server?.then((it) => it.kill()).catch(() => undefined)) ?? {};
    if (/"level":(50|60|"error"|"fatal")/.test(stderr)) process.stderr.write(`The server logged errors:\n${stderr}`);
  };
}
