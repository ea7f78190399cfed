import { Code } from "@connectrpc/connect";
import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, WITH_TOKENS } from "../authority/tokens-support.js";
import { connect, freshNamespace } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { dispatch } from "../support/tasks.js";
import { untilWaiting } from "../support/waits.js";
import { expectPresentable, hasBrowser, openTab, press, rowsOf, useConsole } from "./browser.js";

const token = ADMIN_TOKEN;
const WORK = "tool:github/create_issue";
const TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
const ttl = { seconds: 600n };
const labels = { order: "1042" };
const site = useConsole(WITH_TOKENS);

async function newFleet(): Promise<Fleet> {
  const fleet = fleetOf(await freshNamespace(site.server, { token }));
  await fleet.put("triage-1", ["tool:github/*"], { group: "triage", acceptsTasks: true });
  return fleet;
}

async function search(page: Page, text: string): Promise<void> {
  await page.getByRole("searchbox", { name: "Find anything" }).fill(text);
  await page.keyboard.press("Enter");
  await page.locator(".heading").getByText(text, { exact: true }).waitFor();
}

test("a caller can neither find nor have explained the work of others", async () => {
  const fleet = await newFleet();
  const { leaseId } = await fleet.grant(WORK, { ttl, labels, requestId: "req-1" });
  const { taskId, route } = await dispatch(fleet, { requiredCapabilities: [WORK], labels });
  const { routing } = connect(site.server, await fleet.tokens.createToken({ role: Role.CALLER, principal: "user:1" }));
  for (const filter of [{}, { owner: "token:admin", principal: "token:admin" }])
    expect((await routing.listLeases({ requestId: "req-1", ...filter })).leases).toEqual([]);
  expect(await routing.listWaiters({ waiterId: taskId })).toMatchObject({ waiters: [], totalSize: 0 });
  expect((await failureOf(routing.explain({ waiterId: taskId }))).code).toBe(Code.NotFound);
  for (const request of [{ decisionId: leaseId }, { route }])
    expect((await failureOf(routing.explain(request))).code).toBe(Code.PermissionDenied);
});

describe.runIf(hasBrowser)("in a browser", () => {
  test("one search finds any id, request id, label, agent, group or capability", async () => {
    const fleet = await newFleet();
    const traceparent = `00-${TRACE}-00f067aa0ba902b7-01`;
    const { leaseId } = await fleet.grant(WORK, { ttl, labels, requestId: "req-1", traceparent });
    await fleet.lease(WORK, { labels });
    const { taskId } = await dispatch(fleet, { requiredCapabilities: [WORK], labels, requestId: "req-2" });
    const refusal = (await fleet.audit.listDecisions({ labels })).decisions.find((it) => !it.leaseId && !it.taskId);
    const { workload } = await fleet.catalog.createWorkload({ workload: { flow: Flow.JOB, name: "Review" } });
    const schedule = { cron: "0 0 1 1 *", requiredCapabilities: [WORK] };
    const scheduleId = (await fleet.triggers.createSchedule({ schedule })).schedule?.scheduleId;
    const viewer = await fleet.tokens.createToken({ role: Role.VIEWER, principal: "user:auditor" });
    const tokenId = (await fleet.tokens.listTokens({})).tokens[0]?.tokenId;

    const page = await site.open("activity/queue", { width: 1280, token, namespace: fleet.namespace });
    await rowsOf(page, "Queue").getByText("order=1042").waitFor();
    await page.keyboard.press("/");
    await page.keyboard.type(`${taskId}\n`);
    await rowsOf(page, "Exact matches").getByText(`task ${taskId}`).waitFor();
    for (const [text, table, found] of [
      [leaseId, "Exact matches", `lease ${leaseId}`],
      [refusal?.decisionId, "Exact matches", "busy"],
      [workload?.workloadId, "Exact matches", "Review"],
      [scheduleId, "Exact matches", `schedule ${scheduleId}`],
      [tokenId, "Exact matches", "user:auditor"],
      ["triage", "Exact matches", "1 instance"],
      ["allow-all", "Exact matches", "rule"],
      [TRACE, "Decisions in this trace", leaseId],
      ["req-1", "Leases with this request id", leaseId],
      ["req-2", "Tasks with this request id", taskId],
      [WORK, "Agents", "triage-1"],
      ["order=1042", "Refusals with this label", refusal?.decisionId],
    ]) {
      await search(page, text);
      await rowsOf(page, table).getByText(found).first().waitFor();
    }
    await expectPresentable(page, "search");

    await page.getByRole("searchbox", { name: "Find anything" }).fill(viewer.token);
    await page.keyboard.press("Enter");
    await page.getByText("That is a token's secret").waitFor();
    expect(page.url()).not.toContain(viewer.token);
  });

  test("a search shows only what the role may read, and never says nothing of a part that it has not seen", async () => {
    const fleet = await newFleet();
    const caller = await fleet.tokens.createToken({ role: Role.CALLER, principal: "user:1" });
    const others = await dispatch(fleet, { requiredCapabilities: [WORK], labels });
    const own = await dispatch(connect(site.server, { token: caller.token }), { requiredCapabilities: [WORK], labels });
    const page = await site.open("search?q=order%3D1042", { width: 360, token: caller.token });
    expect(await rowsOf(page, "Tasks with this label").innerText()).toContain(own.taskId);
    await search(page, others.taskId);
    await page.getByText("Nothing that you may read matches").waitFor();

    let isDown = true;
    await page.route("**/ListWaiters", (route) =>
      isDown ? route.fulfill({ status: 500, json: { code: "internal", message: "It broke." } }) : route.continue(),
    );
    await page.route("**/ListLeases", (route) => {
      const { pageToken = 0, requestId } = route.request().postDataJSON();
      const last = { leases: requestId ? [{ leaseId: "long-ago" }] : [] };
      return route.fulfill({ json: Number(pageToken) < 4 ? { nextPageToken: String(Number(pageToken) + 1) } : last });
    });
    await search(page, "old");
    await page.getByText(/Only the newest entries.*leases with this request id/).waitFor();
    await page.getByText(/Could not be searched.*It broke/).waitFor();
    expect(await page.getByText("Nothing").count()).toBe(0);
    await expectPresentable(page, "search-partial");
    isDown = false;
    await press(page, "Look further back");
    await rowsOf(page, "Leases with this request id").getByText("long-ago").waitFor();
    expect(await page.locator("main .notice").count()).toBe(0);
  });

  test("Why? asks the same question from the queue, the record and drift, and keeps the past apart", async () => {
    const fleet = await newFleet();
    await fleet.put("spare", ["tool:github/*"]);
    const held = await fleet.grant(WORK, { ttl, agent: "triage" });
    const asked = { excludedAgents: ["spare"], costs: { tokens: 5 }, labels };
    await fleet.lease(WORK, asked);
    const call = fleet.lease(WORK, { ...asked, maxWait: ttl });
    await untilWaiting(fleet, 1);
    const page = await site.open("activity/queue", { width: 1280, token, namespace: fleet.namespace });
    const heading = (name: string | RegExp) => page.getByRole("heading", { name, exact: true }).waitFor();
    const why = page.getByRole("link", { name: `Why? ${WORK}` });
    await why.waitFor();
    await why.click();
    await heading("Busy");
    await fleet.release(held);
    const granted = await call;
    await page.getByText("This call no longer waits").waitFor();
    const values = ["Exclude", "Costs", "Labels"].map((label) => page.getByLabel(label, { exact: true }).inputValue());
    expect(await Promise.all(values)).toEqual(["spare", "tokens=5", "order=1042"]);
    await heading("Busy");
    await expectPresentable(page, "explain-waiter");
    await fleet.release(granted);

    await page.goBack();
    await openTab(page, "Decisions");
    await page.getByLabel("Outcome").selectOption("busy");
    await expect.poll(() => why.count()).toBe(1);
    await why.click();
    await page.getByRole("region", { name: "The decision as it was made" }).getByText("refused as busy").waitFor();
    await heading("Granted to triage-1");
    await expectPresentable(page, "explain-past");

    // Only the agent that takes no tasks, and that the call excluded, is left.
    await fleet.tasks.cancelTask(await dispatch(fleet, { requiredCapabilities: [WORK] }));
    await fleet.put("triage-1", ["job:other"], { group: "triage", acceptsTasks: true });
    await page.goBack();
    await openTab(page, "Drift");
    const lost = rowsOf(page, "Drift").filter({ hasText: "lost route" });
    await expect.poll(() => lost.count()).toBe(3);
    for (const at of [0, 1, 2]) {
      await lost.nth(at).getByRole("link", { name: "Why?" }).click();
      await heading("Unroutable");
      await page.goBack();
    }
  });

  test("drift shows every kind of finding, to its last page", async () => {
    const fleet = await newFleet();
    await fleet.put(
      "idle",
      Array.from({ length: 30 }, (_, at) => `job:idle-${at}`),
    );
    const page = await site.open("activity/queue", { width: 1280, token, namespace: fleet.namespace });
    await page.route("**/GetDrift", async (route) => {
      const json = await (await route.fetch()).json();
      const startTime = new Date().toISOString();
      const rare = {
        ejections: [
          { agent: "idle", capabilities: ["job:*"], evidence: "5 failures", startTime, trialTime: startTime },
        ],
        troubledSchedules: [{ scheduleId: "s1", kind: "TROUBLE_KIND_FAILING", message: "Its last task failed." }],
        flawedTexts: [{ kind: "rule", name: "staff", message: "It holds U+200B." }],
        unmatchedTargets: [{ kind: "quota", name: "gpu", message: "No agent is in its group." }],
      };
      await route.fulfill({ json: json.nextPageToken ? { ...json, ...rare } : json });
    });
    await openTab(page, "Drift");
    for (const kind of ["ejected", "failing schedule", "flawed text", "unmatched target"])
      await rowsOf(page, "Drift").getByText(kind, { exact: true }).waitFor();
    await expectPresentable(page, "activity-drift-kinds");
    await press(page, "Next");
    await expect.poll(() => rowsOf(page, "Drift").count()).toBe(6);
  });
});
