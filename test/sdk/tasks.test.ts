import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createAgent } from "../../src/sdk/agent/agent.js";
import { type ClientOptions, createClient, TaskState } from "../../src/sdk/client.js";
import { scrape } from "../operations/scrape.js";
import { numbered } from "../scenarios/scenario.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { putWorker, succeed } from "../support/tasks.js";
import { eventually } from "../support/waits.js";
import { startProxy } from "./proxy.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ limits: { batchSize: 150 } });
});
afterAll(() => server.close());

/** How many calls of these RPCs the server has answered. */
async function calls(...methods: string[]): Promise<number> {
  const isCounted = (name: string) =>
    name.startsWith("rpc_duration_seconds_count") && methods.some((each) => name.includes(`"${each}"`));
  return Object.entries(await scrape(server)).reduce((sum, [name, count]) => sum + (isCounted(name) ? count : 0), 0);
}

describe.each(["connect", "grpc"] as const)("over %s", (protocol) => {
  const port = (): number => (protocol === "grpc" ? server.grpcPort : Number(new URL(server.url).port));

  async function setUp(options: Partial<ClientOptions> = {}) {
    const fleet = fleetOf(await freshNamespace(server));
    const connection = { url: `http://127.0.0.1:${port()}`, protocol, namespace: fleet.namespace };
    const client = createClient({ ...connection, ...options });
    onTestFinished(client.close);
    const running = async () => (await fleet.tasks.listTasks({ state: TaskState.RUNNING })).tasks;
    return { fleet, client, connection, running };
  }

  test("many tasks take few calls to dispatch, complete and await, and each gets its own result", async () => {
    const { client, connection } = await setUp();
    const agent = createAgent({ ...connection, name: "w", capacity: 100, handleSignals: false, log: () => {} });
    agent.capability("job:*", ({ input }) => {
      if (input.n === "0007") throw new Error("unlucky");
      return { echo: input.n };
    });
    await agent.start();
    onTestFinished(() => agent.stop());
    const methods = ["Dispatch", "BatchDispatch", "CompleteTask", "BatchCompleteTask", "GetTask", "WatchResults"];
    const before = await calls(...methods);
    const names = numbered("", 400);
    const ended = await Promise.all(names.map((n) => client.runTask("job:a", { n })));
    expect(ended.map(({ input, output, error }) => [input?.n, output?.echo ?? error])).toEqual(
      names.map((n) => [n, n === "0007" ? "unlucky" : n]),
    );
    const made = (await calls(...methods)) - before;
    expect(made).toBeGreaterThan(3);
    expect(made).toBeLessThan(60);
  });

  test("a batch that is sent again after a lost reply makes each task once, and a bad request fails alone", async () => {
    const proxy = await startProxy(port());
    const { fleet, client, running } = await setUp({ url: proxy.url });
    await putWorker(fleet, "solo", { capacity: 9 });
    const lost = proxy.loseReplyWith("solo");
    const results = await Promise.allSettled(["job:a", "job:*", "job:b"].map((need) => client.dispatch(need)));
    await lost;
    expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect(await running()).toHaveLength(2);
  });

  test("results that share a stream outlast its loss, and cancelling one leaves the others", async () => {
    const proxy = await startProxy(port());
    const { fleet, client, running } = await setUp({ url: proxy.url });
    await putWorker(fleet, "w", { capacity: 9 });
    const abort = new AbortController();
    const cancelled = client.runTask("job:a", {}, { signal: abort.signal });
    const twins = [1, 2].map(() => client.runTask("job:b", {}, { requestId: "same" }));
    await eventually(async () => expect((await scrape(server)).calls_waiting).toBe(1));
    abort.abort();
    await expect(cancelled).rejects.toMatchObject({ reason: "CALL_CANCELLED" });
    await eventually(async () => expect(await running()).toHaveLength(1));
    proxy.cut();
    await succeed(fleet, (await running())[0], { done: true });
    expect((await Promise.all(twins)).map(({ output }) => output)).toEqual([{ done: true }, { done: true }]);
  });
});
