// Five processes send to one collector: the server, the manual's caller and Python agent, a bridge, and this one.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { context, propagation, trace } from "@opentelemetry/api";
import { expect, onTestFinished, test, vi } from "vitest";
import { createAgent } from "../../src/sdk/agent/agent.js";
import { createClient, TaskState } from "../../src/sdk/client.js";
import { startTelemetry } from "../../src/telemetry/start.js";
import { type Child, startChild } from "../support/child.js";
import { type ReceivedSpan, startOtlpReceiver } from "../support/otlp.js";
import { ROOT, startCli, startServerProcess } from "../support/process.js";
import { PYTHON_SDK, requiredTracingPython } from "../support/python.js";

const python = requiredTracingPython();
const page = readFileSync(join(ROOT, "docs/reference/telemetry.md"), "utf8");
const exampleIn = (language: string) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(page)?.[1] ?? "";
const EVENTUALLY = { timeout: 60_000 };

const TRACE = `
shop: checkout
  caproute: caproute.v1.TaskService/Dispatch
    caproute: task
      caproute: wait
      caproute: decision
      caproute: attempt (failed)
        planner: handle action:plan (failed)
      caproute: delay
      caproute: decision
      caproute: attempt
        planner: handle action:plan
          caproute: caproute.v1.TaskService/Dispatch
            caproute: task
              caproute: decision
              caproute: attempt
                researcher: handle action:research
                  researcher: look up
                    caproute: caproute.v1.TaskService/Dispatch
                      caproute: task
                        caproute: decision
                        caproute: attempt
                          wiki: handle tool:wiki/doit
                            wiki: tools/call doIt`;

function treeOf(spans: readonly ReceivedSpan[], parentId = "", indent = ""): string {
  return spans
    .filter((span) => span.parentId === parentId)
    .sort((a, b) => a.start - b.start || a.end - b.end)
    .map(({ resource, name, failed, spanId }) => {
      const line = `\n${indent}${resource["service.name"]}: ${name}${failed ? " (failed)" : ""}`;
      return line + treeOf(spans, spanId, `${indent}  `);
    })
    .join("");
}

function ending<Process extends Child>(child: Process): Process {
  onTestFinished(async () => void (await child.kill()));
  return child;
}

test.runIf(python)("one trace follows a task from its caller to a bridge's call", { timeout: 180_000 }, async () => {
  const collector = await startOtlpReceiver();
  onTestFinished(() => collector.close());
  const server = ending(await startServerProcess({ env: collector.env() }));
  const client = createClient({ url: server.url });
  onTestFinished(() => client.close());
  await client.admin.putNamespace({ allowAll: true });

  const env = { ...collector.env(), CAPROUTE_SERVER: server.url };
  const tools = ["--", process.execPath, join(ROOT, "test/bridges/mcp-tools.js")];
  const bridge = ending(startCli(["bridge", "mcp", "--group", "wiki", "--prefix", "wiki", ...tools], { env }));
  const researcher = ending(
    startChild(python, ["-B", "-c", exampleIn("python").replace("findPage", "doIt")], {
      env: { ...env, PYTHONPATH: join(PYTHON_SDK, "src"), CAPROUTE_SERVER: `http://127.0.0.1:${server.grpcPort}` },
    }),
  );
  // On standard input, since the example's own SDK sends its command line.
  const caller = ending(startChild(process.execPath, ["--input-type=module"], { cwd: ROOT, env }));
  caller.process.stdin?.end(exampleIn("js"));

  for (const [name, value] of Object.entries(collector.env())) vi.stubEnv(name, value);
  const telemetry = await startTelemetry({ service: "planner", warn: console.error, activeSpans: true });
  onTestFinished(async () => {
    await telemetry?.close();
    for (const api of [trace, context, propagation]) api.disable();
    vi.unstubAllEnvs();
  });
  await bridge.waitFor(/is serving/, "stderr");
  await vi.waitFor(async () => {
    const { agents } = await client.agents.listAgents({});
    expect(agents, researcher.stderr()).toContainEqual(expect.objectContaining({ group: "researcher" }));
    expect((await client.tasks.listTasks({})).tasks, caller.stderr()).toMatchObject([{ state: TaskState.QUEUED }]);
  }, EVENTUALLY);

  const planner = createAgent({ url: server.url, name: "planner", handleSignals: false, log() {} });
  let answer: unknown;
  planner.capability("action:plan", async ({ attempt, input, delegate }) => {
    if (attempt === 1) throw new Error(`nothing is known of ${input.title}`);
    const output = await delegate("action:research", { text: input.title });
    answer = output.structuredContent;
    return output;
  });
  await planner.start();
  onTestFinished(() => planner.stop());
  expect(await caller.exited).toMatchObject({ code: 0 });
  // A drain sends the spans that are left.
  for (const agent of [bridge, researcher]) expect(await agent.kill("SIGTERM")).toMatchObject({ code: 0 });

  const { traceId } = await collector.span(({ name }) => name === "checkout");
  const spans = () => collector.spans.filter((span) => span.traceId === traceId);
  await expect.poll(() => treeOf(spans()), { timeout: 10_000 }).toBe(TRACE);
  expect(spans()).toHaveLength(TRACE.trim().split("\n").length);

  const decisions = spans().filter(({ name }) => name === "decision");
  expect(decisions.map(({ attributes }) => attributes)).toContainEqual(
    expect.objectContaining({
      "caproute.agent": "planner",
      "caproute.outcome": "GRANTED",
      "caproute.reason": expect.stringContaining("action:plan"),
    }),
  );
  const call = await collector.span(({ name }) => name === "tools/call doIt");
  expect(answer).toEqual({ traceparent: expect.stringContaining(`${traceId}-${call.spanId}`) });
  // It is in every input and output, and in the first attempt's error.
  expect(collector.requests.filter(({ body }) => body.includes("otters"))).toEqual([]);
});
