import { expect, onTestFinished, test } from "vitest";
import { behindPgBouncer, requiresPgBouncer } from "../support/pgbouncer.js";
import { createDatabase } from "../support/postgres.js";
import { open, rowsOf } from "./opened.js";

test.runIf(requiresPgBouncer())(
  "replicas migrate and work behind PgBouncer's transaction mode, and leave no lock on its connection",
  async () => {
    const { url, close } = await behindPgBouncer(await createDatabase(), 1);
    onTestFinished(close);
    const [first, second] = await Promise.all([open({ url }), open({ url })]);
    await rowsOf(first, "begin; insert into replica values ('a', now()); commit");
    expect(await second.orm.em.fork().count("Replica")).toBe(1);
    const ownLocks = "select 1 from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()";
    expect(await rowsOf(second, ownLocks)).toEqual([]);
  },
);
