import { Code } from "@connectrpc/connect";
import { pino } from "pino";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { OPTIMISTIC } from "../faults/faults.js";
import { startProxy } from "../faults/proxy.js";
import { expectFailure, numbered } from "../scenarios/scenario.js";
import { freshNamespace } from "../support/clients.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { type Postgres, query, startPostgres } from "../support/postgres.js";
import { requiresOwnPostgres } from "../support/requires.js";
import { startTestServer } from "../support/server.js";
import { cancel, dispatch } from "../support/tasks.js";
import { through } from "./deployment.js";

let postgres: Postgres;
const sql = <Row extends object>(text: string, ...values: unknown[]) => query<Row>(postgres.url, text, values);

/** A replica that is its namespace's only writer, behind a proxy that can hold its turns back. */
async function soleWriter() {
  const network = await startProxy(postgres.port);
  const databaseUrl = `postgres://postgres@127.0.0.1:${network.port}/postgres`;
  const server = await startTestServer({ databaseUrl, log: pino({ level: "silent" }) });
  onTestFinished(() => server.close().finally(network.close));
  const fleet = fleetOf(await freshNamespace(server));
  await fleet.put("solo", ["job:*"], { acceptsTasks: true });
  await fleet.put("wide", ["bulk:*"], { capacity: 200 });
  return {
    fleet,
    async turns(kind: string): Promise<number> {
      const metrics = await (await fetch(`${server.url}/metrics`)).text();
      return Number(new RegExp(`^caproute_turns_total{kind="${kind}"} (\\d+)`, "m").exec(metrics)?.[1] ?? 0);
    },
    /** Resolves once an optimistic turn is on its way, to a function that lets it arrive. */
    async hold(): Promise<() => void> {
      const { bytes, forward, resume } = await network.intercept(OPTIMISTIC);
      return () => {
        forward(bytes);
        resume();
      };
    },
  };
}

async function otherReplica(fleet: Fleet): Promise<Fleet> {
  const server = await startTestServer({ databaseUrl: postgres.url });
  onTestFinished(() => server.close());
  const other = through(server, fleet);
  await other.explain("job:a");
  return other;
}

async function heavyBatch({ routing }: Fleet, name: string): Promise<bigint[]> {
  const requests = numbered(name, 64).map((requestId) => ({ requiredCapabilities: [`bulk:${name}`], requestId }));
  const { results } = await routing.batchLease({ requests });
  return results.flatMap(({ result }) => (result.case === "response" ? [result.value.fencingToken] : []));
}

describe.runIf(requiresOwnPostgres())("an optimistic turn", () => {
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.close());

  test("does not refuse a slot that another replica has freed", async () => {
    const { fleet, hold, turns } = await soleWriter();
    const lease = await fleet.grant("job:a");
    const other = await otherReplica(fleet);
    const [held, answer] = [hold(), fleet.lease("job:a")];
    const pass = await held;
    await other.release(lease);
    pass();
    expect(await answer).toMatchObject({ selectedAgent: "solo" });
    expect(await turns("undone")).toBe(1);
  });

  test("does not reuse the number of a refusal recorded elsewhere", async () => {
    const { fleet, hold, turns } = await soleWriter();
    const other = await otherReplica(fleet);
    const [held, answer] = [hold(), fleet.lease("none:a")];
    const pass = await held;
    await other.lease("none:b");
    pass();
    await answer;
    const numbers = "select distinct left(id, 12) from decision where namespace = $1 and kind = 'REFUSAL'";
    expect(await sql(numbers, fleet.namespace)).toHaveLength(2);
    expect(await turns("undone")).toBe(1);
  });

  test("does not grant an ended lease's request id again", async () => {
    const { fleet, turns } = await soleWriter();
    await fleet.release(await fleet.grant("job:a", { requestId: "r" }));
    await expectFailure(fleet.lease("job:a", { requestId: "r" }), Code.FailedPrecondition);
    expect(await turns("undone")).toBe(1);
  });

  test("does not dispatch an ended task's request id again", async () => {
    const { fleet, hold } = await soleWriter();
    const task = await dispatch(fleet, { requestId: "r" });
    await cancel(fleet, task);
    const [held, again] = [hold(), dispatch(fleet, { requestId: "r" })];
    (await held)();
    expect(await again).toMatchObject({ taskId: task.taskId });
  });

  test("is decided while the one before is stored, and follows it", async () => {
    const { fleet, hold, turns } = await soleWriter();
    const [held, first] = [hold(), heavyBatch(fleet, "first")];
    const pass = await held;
    const second = heavyBatch(fleet, "second");
    // Later calls' answers show that the server has read the batch.
    for (let calls = 0; calls < 5; calls++) await fleet.admin.listNamespaces({});
    pass();
    const tokens = [...(await first), ...(await second)].map(Number);
    expect(tokens).toEqual([...new Set(tokens)].sort((a, b) => a - b));
    expect([await turns("pipelined"), tokens.length]).toEqual([1, 128]);
  });
});
