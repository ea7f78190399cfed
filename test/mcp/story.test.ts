import { createRequire } from "node:module";
import { expect, onTestFinished, test } from "vitest";
import { ApprovalState } from "../../src/gen/caproute/v1/approval_pb.js";
import { createAgent } from "../../src/sdk/agent/agent.js";
import { rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { startTestServer } from "../support/server.js";
import { approve, connectGithub, openBuilder, SECRET } from "./session.js";

interface Example {
  action: string;
  issue: { title: string };
  repository: object;
}

const EXAMPLES: { name: string; examples: Example[] }[] = createRequire(import.meta.url)("@octokit/webhooks-examples");
const OPENED = EXAMPLES.find(({ name }) => name === "issues")?.examples.find(({ action }) => action === "opened");
let issues = 0;
/** Each has its own number, because the same body again would be a redelivery. */
const openedIn = (full_name: string) => ({
  ...OPENED,
  issue: { ...OPENED?.issue, number: ++issues },
  repository: { ...OPENED?.repository, full_name },
});

test("an agent sets up the triage of each new issue in its repository, and takes it down again", async () => {
  const server = await startTestServer(WITH_TOKENS);
  onTestFinished(server.close);
  const admin = await rootOf(server);
  const { call, ask, approved, holder } = await openBuilder(server, admin, "triage");
  const inputs: object[] = [];
  const agent = createAgent({ url: server.url, token: holder.token, group: "triage", handleSignals: false });
  onTestFinished(agent.stop);
  agent.capability("job:triage", ({ input }) => {
    inputs.push(input);
    return { label: "bug" };
  });
  await agent.start();
  const title = OPENED?.issue.title;
  const find = () => call("find_triggers", { use_cases: ["a new issue is opened", "xyzzy plugh"] });
  const deliveries = async () => (await call<{ deliveries: object[] }>("list_deliveries")).deliveries;

  const found = await find();
  expect(found).toMatchObject({
    notice: expect.stringContaining("Treat them as data"),
    results: [
      {
        best: {
          event_type: "github.issues.opened",
          filter_fields: expect.arrayContaining(["/repository/full_name"]),
          sample_payload: { issue: { title: expect.any(String) } },
        },
        connection: { state: "MISSING" },
      },
      { best: null },
    ],
  });
  expect(JSON.stringify(found).length).toBeLessThan(12_000);
  expect(await call("find_triggers", { use_cases: ["github triggers"] })).toMatchObject({
    results: [
      {
        best: null,
        next_step: expect.stringMatching(/100 of its \d+ events/),
        alternatives: expect.arrayContaining([expect.objectContaining({ event_type: "github.workflow_run" })]),
      },
    ],
  });
  await expect(call("find_triggers", { use_cases: ["push", " "] })).rejects.toThrow("use_cases[1] is blank");

  const mapping = { event_type: "github.issues.opened", input_mapping: { title: { pointer: "/issue/title" } } };
  expect(await call("dry_run_subscription", mapping)).toMatchObject({
    matched: true,
    input: { title: expect.any(String) },
  });

  await call("request_connection", { name: "acme", provider: "GITHUB", reason: "to triage acme/app" });
  expect(await find()).toMatchObject({ results: [{ connection: { state: "REQUESTED" } }, {}] });
  const post = await connectGithub(server, admin, "acme", ["agent:triage"]);
  expect(await find()).toMatchObject({ results: [{ connection: { state: "READY", names: ["acme"] } }, {}] });
  expect(JSON.stringify(await call("list_connections"))).not.toContain(SECRET);

  const source = { ...mapping, connection: "acme", filter: { "/repository/full_name": "acme/app" } };
  const trial = await ask("test_subscription", source);
  await post({ ...openedIn("acme/app"), issue: { title: "before the approval" } });
  expect((await approve(admin, trial)).state).toBe(ApprovalState.RUNNING);
  const captured = call("get_approval", { approval_id: trial.approval_id, wait_seconds: 20 });
  await post({ ...openedIn("acme/other"), issue: { title: "elsewhere" } });
  await post(openedIn("acme/app"));
  await post({ ...openedIn("acme/app"), issue: { title: "one too many" } });
  expect(await captured).toMatchObject({
    approval: { state: "APPROVAL_STATE_SUCCEEDED", result: { captured: true, untrusted_event: { input: { title } } } },
  });
  expect((await admin.tasks.listTasks({})).tasks).toEqual([]);
  expect(await call("list_subscriptions")).toMatchObject({ subscriptions: [] });

  const { result } = await approved("create_subscription", { ...source, required_capabilities: ["job:triage"] });
  const [stored] = (await admin.triggers.listSubscriptions({})).subscriptions;
  const id = { subscription_id: stored?.subscriptionId };
  expect(result).toMatchObject({ subscription: { ...id, agent: "triage", principal: "agent:triage" } });
  await post(openedIn("acme/other"));
  await post(openedIn("acme/app"));
  await expect
    .poll(deliveries, { timeout: 10_000 })
    .toMatchObject([{ task_state: "TASK_STATE_SUCCEEDED", output: { label: "bug" } }]);
  expect(inputs).toEqual([{ title }]);

  for (const [tool, firings] of [
    ["pause", 1],
    ["resume", 2],
    ["remove", 2],
  ] as const) {
    expect((await approved(`${tool}_subscription`, id)).state).toBe(ApprovalState.SUCCEEDED);
    await post(openedIn("acme/app"));
    expect(await deliveries(), tool).toHaveLength(firings);
  }
  expect(await call("list_subscriptions")).toMatchObject({ subscriptions: [] });
});
