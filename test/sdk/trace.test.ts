import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { traceparentOf } from "../../src/api/traceparent.js";
import { DecisionKind } from "../../src/gen/caproute/v1/audit_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { createAgent } from "../../src/sdk/agent/agent.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { getTask } from "../support/tasks.js";

const TRACE_ID = "7c1d09e2b35a48f6a0c4d8e21f6b9357";
const FIRST = `00-${TRACE_ID}-1a2b3c4d5e6f7081-01`;
const SECOND = `00-${TRACE_ID}-90a1b2c3d4e5f607-00`;

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

const traced = (traceparent: string) => ({ headers: { traceparent } });

describe.each(["connect", "grpc"] as const)("over %s", (protocol) => {
  test("a trace follows a task through a delegation, to both handlers and the record", async () => {
    const fleet = await freshNamespace(server, { protocol });
    const url = protocol === "grpc" ? `http://127.0.0.1:${server.grpcPort}` : server.url;
    const options = { url, protocol, namespace: fleet.namespace, handleSignals: false, log() {} };
    const planner = createAgent({ ...options, name: "planner" });
    const writer = createAgent({ ...options, name: "writer" });
    planner.capability("plan:*", async (task) => ({ planner: task.traceparent, ...(await task.delegate("write:a")) }));
    writer.capability("write:*", (task) => ({ writer: task.traceparent ?? "none" }));
    for (const agent of [planner, writer]) {
      await agent.start();
      onTestFinished(() => agent.stop());
    }

    const { task } = await fleet.tasks.dispatch({ requiredCapabilities: ["plan:a"] }, traced(FIRST));
    const ended = task && (await getTask(fleet, task, 20n));
    const output = { planner: FIRST, writer: FIRST };
    expect(ended).toMatchObject({ state: TaskState.SUCCEEDED, traceparent: FIRST, output });
    expect((await fleet.audit.listDecisions({ kind: DecisionKind.GRANT })).decisions).toMatchObject([
      { selectedAgent: "writer", traceparent: FIRST },
      { selectedAgent: "planner", traceparent: FIRST },
    ]);

    const { task: plain } = await fleet.tasks.dispatch({ requiredCapabilities: ["write:a"] });
    expect(plain && (await getTask(fleet, plain, 20n))).toMatchObject({ traceparent: "", output: { writer: "none" } });
  });

  test("a delegation's own trace wins, and a bad one leaves it its parent's", async () => {
    const fleet = fleetOf(await freshNamespace(server, { protocol }));
    for (const name of ["a", "b", "c"]) await fleet.put(name, [`job:${name}`]);
    const lease = (name: string, header: string, parentLeaseId = "") =>
      fleet.routing.lease({ requiredCapabilities: [`job:${name}`], parentLeaseId }, traced(header));
    const { leaseId } = await lease("a", FIRST);
    expect(await fleet.getLease(await lease("b", SECOND, leaseId))).toMatchObject({ traceparent: SECOND });
    expect(await fleet.getLease(await lease("c", "nonsense", leaseId))).toMatchObject({ traceparent: FIRST });
  });

  test("refusals in different traces still share an entry, and keep the last one's", async () => {
    const { routing, audit } = await freshNamespace(server, { protocol });
    for (const [repeats, traceparent] of [FIRST, SECOND].entries()) {
      await routing.lease({ requiredCapabilities: ["job:a"] }, traced(traceparent));
      const { decisions } = await audit.listDecisions({ kind: DecisionKind.REFUSAL });
      expect(decisions).toMatchObject([{ count: repeats + 1, traceparent }]);
    }
  });
});

test("the MCP tool delegate passes its request's trace on", async () => {
  const { namespace, tasks } = await freshNamespace(server);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", server.url), { requestInit: traced(FIRST) }));
  onTestFinished(() => client.close());
  await client.callTool({ name: "delegate", arguments: { namespace, required_capabilities: ["job:a"] } });
  expect((await tasks.listTasks({})).tasks).toMatchObject([{ traceparent: FIRST }]);
});

test.each([
  "",
  FIRST.toUpperCase(),
  FIRST.slice(0, -1),
  `${FIRST}-more`,
  `${FIRST}, ${SECOND}`,
  `ff${FIRST.slice(2)}`,
  `01${FIRST.slice(2)}more`,
  `00-${"0".repeat(32)}-1a2b3c4d5e6f7081-01`,
  `00-${TRACE_ID}-${"0".repeat(16)}-01`,
])("the header %j is ignored", (header) => {
  expect(traceparentOf(header)).toBeUndefined();
});

test("a later version is read as far as version 00 goes", () => {
  expect(traceparentOf(`07${FIRST.slice(2, -2)}f1-more`)).toBe(FIRST);
});
