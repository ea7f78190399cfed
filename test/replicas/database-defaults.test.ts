import { timestampMs } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { open, rowsOf } from "../db/opened.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { onEachDeployment } from "./deployment.js";

const UNUSUAL = {
  datestyle: "SQL, DMY",
  timezone: "Asia/Kathmandu",
  intervalstyle: "sql_standard",
  extra_float_digits: "-15",
  default_transaction_isolation: "serializable",
  synchronous_commit: "off",
  client_encoding: "LATIN1",
  standard_conforming_strings: "off",
  client_min_messages: "error",
};
const LEVELS =
  "select current_setting('synchronous_commit') as commit, current_setting('transaction_isolation') as isolation";

onEachDeployment((deployment) => {
  const { sql, start } = deployment;

  async function setDefaults(settings: Record<string, string>): Promise<void> {
    const name = new URL(deployment.directUrl).pathname.slice(1);
    for (const [setting, value] of Object.entries(settings))
      await sql(`alter database ${name} set ${setting} = '${value}'`);
    // A pool's connections would keep the defaults that they began with.
    const others = "from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()";
    await expect.poll(() => sql(`select pg_terminate_backend(pid) ${others}`)).toEqual([]);
  }

  test("times, tokens and text come back as they went in, whatever the database's defaults", async () => {
    await setDefaults(UNUSUAL);
    const fleet = fleetOf(await freshNamespace(await start()));
    const description = "żółć 日本 \\ ' \\'";
    await fleet.put("solo", ["job:*"], { description });
    const grant = await fleet.grant("job:a");
    await fleet.release(grant);
    const [stored] = await sql(
      "select fencing_token as token, (extract(epoch from create_time) * 1000)::bigint as time from lease where id = $1",
      grant.leaseId,
    );
    const { leases } = await fleet.routing.listLeases({ includeEnded: true, leaseId: grant.leaseId });
    expect(leases).toMatchObject([{ fencingToken: grant.fencingToken, expireTime: grant.expireTime }]);
    expect(stored).toEqual({ token: String(grant.fencingToken), time: String(timestampMs(leases[0].createTime)) });
    expect(Math.abs(Number(stored.time) - Date.now())).toBeLessThan(60_000);
    const { orm } = await open({ url: deployment.databaseUrl });
    expect(await orm.em.fork().count("Agent", { namespace: fleet.namespace, description })).toBe(1);
  });

  test.for([
    ["off", "on"],
    ["local", "on"],
    ["remote_apply", "remote_apply"],
  ])("with synchronous_commit %s, sessions and the ORM commit with %s", async ([level, commit]) => {
    await setDefaults({ default_transaction_isolation: "serializable", synchronous_commit: level });
    const database = await open({ url: deployment.databaseUrl });
    const expected = [{ commit, isolation: "read committed" }];
    expect(await rowsOf(database, LEVELS)).toEqual(expected);
    expect(await database.orm.em.execute(LEVELS)).toEqual(expected);
    expect(await database.orm.em.fork().transactional((em) => em.execute(LEVELS))).toEqual(expected);
    await expect(rowsOf(database, "begin; select 1 / 0")).rejects.toMatchObject({ code: "22012" });
    expect(await rowsOf(database, LEVELS)).toEqual(expected);
  });
});
