import { expect, onTestFinished, test } from "vitest";
import { connect, freshNamespace } from "../support/clients.js";
import { fleetOf, pagesOf } from "../support/fleet.js";
import { query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer } from "../support/server.js";

test.runIf(requiresPostgres())(
  "a long record is read in stretches, and work unseen for long is forgotten",
  async () => {
    const first = await startTestServer();
    const { databaseUrl = "" } = first;
    await fleetOf(await freshNamespace(first, { namespace: "n" })).lease("job:rare");
    await first.close();
    const sql = (statement: string) => query(databaseUrl, statement, []);
    await sql(`insert into decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, reason)
    select 'n', lpad(to_hex(n + sequence), 12, '0') || '-0', 'REFUSAL', now(), now(), 2, '', 'BUSY', true, ''
    from generate_series(1, 45000) n, namespace where name = 'n'`);
    await sql(`insert into seen_route (namespace, id, route, routable, seen_time)
    select 'n', md5(n::text), '{}', false, now() - interval '8 days' from generate_series(1, 2500) n`);

    const server = await startTestServer({ databaseUrl });
    onTestFinished(() => server.close());
    const { audit } = connect(server, { namespace: "n" });
    const pages = await pagesOf((pageToken) => audit.listDecisions({ capability: "job:rare", pageToken }));
    expect(pages.map(({ decisions }) => decisions.length)).toEqual([0, 0, 0, 0, 1]);
    expect((await audit.countDecisions({ intervalCount: 1 })).intervals).toMatchObject([
      { busyCount: 90_000, unroutableCount: 1 },
    ]);
    for (const _ of ["counted", "remembered"]) {
      const { intervals } = await audit.getOverview({ window: { seconds: 3_600n } });
      expect(intervals.reduce((sum, { busyCount }) => sum + busyCount, 0)).toBe(90_000);
    }
    await expect.poll(() => sql("select count(*)::int from seen_route"), { interval: 200 }).toEqual([{ count: 1 }]);
  },
);
