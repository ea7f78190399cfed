import { pino } from "pino";
import { afterAll, beforeAll, describe, onTestFinished } from "vitest";
import { type Address, connect, freshNamespace } from "../support/clients.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { behindPgBouncer, requiresPgBouncer } from "../support/pgbouncer.js";
import { query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { migratedDatabase } from "../support/templates.js";

/** One database, as a suite's replicas reach it. */
export interface Deployment {
  /** What a replica is given: the database's own URL, or its pool's. */
  readonly databaseUrl: string;
  /** The database's own URL. */
  readonly directUrl: string;
  sql<Row extends object>(statement: string, ...values: unknown[]): Promise<Row[]>;
  /** Starts a replica that stops with the test. What it logs as an error goes to `errors`. */
  start(options?: { quiet?: boolean; errors?: string[] }): Promise<TestServer>;
  /** A new namespace, as seen through each of two new replicas. */
  pair(options?: { errors?: string[] }): Promise<[Fleet, Fleet]>;
}

export function through(server: Address, { namespace }: Fleet): Fleet {
  return fleetOf(connect(server, { namespace }));
}

const POOLED_BY_SCRIPT: Record<string, boolean[]> = { test: [false], "test-slow": [true] };

/** Declares a suite twice: on PostgreSQL directly, and behind PgBouncer in transaction mode. */
export function onEachDeployment(suite: (deployment: Deployment) => void): void {
  for (const pooled of POOLED_BY_SCRIPT[process.env.npm_lifecycle_event ?? ""] ?? [false, true]) {
    describe.runIf(pooled ? requiresPgBouncer() : requiresPostgres())(pooled ? "behind PgBouncer" : "directly", () => {
      let closePool: (() => Promise<void>) | undefined;
      const urls = { databaseUrl: "", directUrl: "" };
      beforeAll(async () => {
        urls.directUrl = await migratedDatabase();
        const pool = pooled ? await behindPgBouncer(urls.directUrl, 5) : undefined;
        urls.databaseUrl = pool?.url ?? urls.directUrl;
        closePool = pool?.close;
      });
      afterAll(() => closePool?.());

      const start: Deployment["start"] = async ({ quiet, errors } = {}) => {
        const write = (line: string): void => void errors?.push(JSON.parse(line).msg);
        const log = quiet || errors ? { log: pino({ level: "error" }, { write }) } : {};
        const server = await startTestServer({ databaseUrl: urls.databaseUrl, ...log });
        onTestFinished(() => server.close());
        return server;
      };
      suite(
        Object.assign(urls, {
          start,
          sql: <Row extends object>(statement: string, ...values: unknown[]) =>
            query<Row>(urls.directUrl, statement, values),
          async pair(options?: { errors?: string[] }): Promise<[Fleet, Fleet]> {
            const first = fleetOf(await freshNamespace(await start(options)));
            return [first, through(await start(options), first)];
          },
        }),
      );
    });
  }
}
