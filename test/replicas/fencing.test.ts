import { describe, expect, test } from "vitest";
import { boundOf } from "../../src/api/ledger.js";
import { counterFloor } from "../../src/engine/counter-floor.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { onEachDeployment } from "./deployment.js";

describe("the counter's floor", () => {
  test("is where 0.1.0 advanced a counter to: 100,000 for each second since 2020", () => {
    expect(counterFloor(Date.UTC(2020, 0, 2))).toBe(86_400 * 100_000);
  });

  test("leaves ids twelve digits, with room for a million million more, whatever the clock reads", () => {
    for (const clock of [0, Date.now(), Date.UTC(2100, 0) - 1, Date.UTC(2110, 0), Date.UTC(9999, 0)])
      expect(boundOf(counterFloor(clock) + 1e12)).toMatch(/^[0-9a-f]{12}$/);
  });
});

onEachDeployment(({ start, sql }) => {
  test("every token is above the clock, whether or not its turn took the lock first", async () => {
    const server = await start();
    const fleet = fleetOf(await freshNamespace(server));
    await fleet.put("wide", ["job:*"], { capacity: 20 });
    for (let grants = 0; grants < 20; grants++) {
      const [{ now }] = await sql("select now()");
      expect(Number((await fleet.grant("job:a")).fencingToken)).toBeGreaterThan(counterFloor(now.getTime()));
    }
    expect(await (await fetch(`${server.url}/metrics`)).text()).toMatch(/kind="optimistic".*} [1-9]/);
  });

  test("tokens grow while the clock is behind them, also across a failover, and the log says so once", async () => {
    const errors: string[] = [];
    const fleet = fleetOf(await freshNamespace(await start({ errors })));
    await fleet.put("wide", ["job:*"], { capacity: 3 });
    const ahead = counterFloor(Date.now() + 3_600_000);
    await sql("update namespace set sequence = $2 where name = $1", fleet.namespace, ahead);
    const { fencingToken } = await fleet.grant("job:a");
    expect(fencingToken).toBe(BigInt(ahead + 1));
    await sql("update namespace set sequence = 0, turn_id = 'of the standby' where name = $1", fleet.namespace);
    expect((await fleet.grant("job:a")).fencingToken).toBeGreaterThan(fencingToken);
    expect(errors).toEqual([expect.stringContaining("clock is behind"), expect.stringContaining("lost commits")]);
  });
});
