import pg from "pg";
import { expect, onTestFinished } from "vitest";
import type { Fleet } from "../support/fleet.js";
import { eventually } from "../support/waits.js";
import type { Deployment } from "./deployment.js";

export interface HeldLock {
  /** Resolves once a turn waits for it. */
  awaited(): Promise<unknown>;
  releaseOnceAwaited(): Promise<void>;
}

/** Takes a namespace's lock, so that calls stay in flight and gather for one turn. */
export async function holdLock(
  { directUrl, sql }: Pick<Deployment, "directUrl" | "sql">,
  { namespace }: Fleet,
): Promise<HeldLock> {
  const client = new pg.Client(directUrl);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query("begin");
  const locking = "select pg_backend_pid() as pid from namespace where name = $1 for no key update";
  const { rows } = await client.query<{ pid: number }>(locking, [namespace]);
  const blocked = "select from pg_stat_activity where $1 = any(pg_blocking_pids(pid))";
  const awaited = () => eventually(async () => expect(await sql(blocked, rows[0]?.pid)).not.toHaveLength(0));
  return {
    awaited,
    async releaseOnceAwaited() {
      await awaited();
      await client.query("rollback");
    },
  };
}
