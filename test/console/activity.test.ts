import type { Locator, Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, WITH_TOKENS } from "../authority/tokens-support.js";
import { freshNamespace } from "../support/clients.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { dispatch, getTask } from "../support/tasks.js";
import { expectPresentable, hasBrowser, openTab, tabsOf, useConsole, WIDTHS } from "./browser.js";

const LONG_NAME = `reviewer${"withalongname".repeat(5)}`;
const ttl = { seconds: 600n };
const site = useConsole(WITH_TOKENS);

async function newFleet(): Promise<Fleet> {
  const fleet = fleetOf(await freshNamespace(site.server, { token: ADMIN_TOKEN }));
  await fleet.put("planner", ["action:plan"], { acceptsTasks: true });
  await fleet.put("coder", ["job:code"], { acceptsTasks: true });
  await fleet.put(LONG_NAME, ["job:review"], { acceptsTasks: true });
  return fleet;
}

function rowsOf(page: Page, table: string): Locator {
  return page.getByRole("table", { name: table }).locator("tbody tr");
}

describe.runIf(hasBrowser).each(WIDTHS)("at %i px", (width) => {
  test("a stuck task is one click from its cause and its fix, wherever it shows", async () => {
    const fleet = await newFleet();
    const held = await fleet.grant("job:code", { ttl });
    const stuck = await dispatch(fleet, { requiredCapabilities: ["job:reveiw"], waitForAgent: true });
    await dispatch(fleet, { requiredCapabilities: ["action:plan"], ttl });
    const fix = (await fleet.routing.explain({ taskId: stuck.taskId })).suggestions[0]?.message ?? "a suggestion";
    const page = await site.open("activity", { width, token: ADMIN_TOKEN, namespace: fleet.namespace });
    async function askWhy(view: string): Promise<void> {
      const why = page.getByRole("link", { name: "Why? job:reveiw" });
      await why.waitFor();
      await expectPresentable(page, view);
      await why.click();
      await page.getByRole("heading", { name: "Explain", level: 1 }).waitFor();
      await page.getByText(fix).first().waitFor();
      expect(page.url()).toContain(`task_id=${stuck.taskId}`);
      await page.goBack();
    }
    await askWhy("activity-tasks");
    await openTab(page, "Queue");
    await rowsOf(page, "Queue").getByText(stuck.routingReason).waitFor();
    await askWhy("activity-queue");
    await page.getByRole("link", { name: "job:reveiw", exact: true }).click();
    await page.getByRole("list", { name: "Suggestions" }).getByText(fix).waitFor();
    await askWhy("activity-stuck");

    await page.getByRole("button", { name: "Cancel task" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Cancel task" }).click();
    await page.getByText("cancelled", { exact: true }).first().waitFor();
    expect((await getTask(fleet, stuck)).state).toBe(TaskState.CANCELLED);

    await openTab(page, "Leases");
    await page.getByRole("button", { name: "Release the lease of job:code on coder" }).click();
    await expectPresentable(page, "activity-release");
    await page.getByRole("dialog").getByRole("button", { name: "Release" }).click();
    await expect.poll(() => rowsOf(page, "Leases").count()).toBe(1);
    expect((await fleet.getLease(held))?.state).toBe(LeaseState.RELEASED);
    await page.getByLabel("State").selectOption("any");
    await rowsOf(page, "Leases").getByText("released").waitFor();
    await expectPresentable(page, "activity-leases");
  });

  test("the record and the drift report name the change that broke a route, and who made it", async () => {
    const fleet = await newFleet();
    await fleet.catalog.createWorkload({ workload: { flow: Flow.JOB, name: "Review" } });
    const agent = { name: "searcher", capabilities: ["tool:search"], downCapabilities: ["tool:search"] };
    await fleet.agents.registerAgent({ agent, heartbeatTtl: ttl });
    await fleet.grant("job:code", { ttl });
    await fleet.lease("job:code");
    await fleet.lease("job:code");
    await fleet.put("coder", ["job:compile"]);
    await fleet.lease("job:code");
    const { token } = await fleet.tokens.createToken({ role: Role.VIEWER, principal: "user:auditor" });
    const [change] = (await fleet.audit.getDrift({})).brokenRoutes.map(({ cause }) => cause);
    const page = await site.open("activity/decisions", { width, token, colorScheme: "dark" });
    await page
      .getByRole("region", { name: "Over time" })
      .getByText(/1 granted\s+2 busy\s+1 unroutable/)
      .waitFor();
    await expectPresentable(page, "activity-decisions");
    await page.getByRole("link", { name: "24h" }).click();
    await page.getByText("Decisions per 30 min").waitFor();
    await page.getByLabel("Kind", { exact: true }).selectOption("change");
    await page.getByLabel("Agent", { exact: true }).fill("coder");
    await expect.poll(() => rowsOf(page, "Decisions").count()).toBe(2);
    const recorded = await rowsOf(page, "Decisions").first().innerText();

    await openTab(page, "Drift");
    const finding = (kind: string) => rowsOf(page, "Drift").filter({ hasText: kind });
    for (const row of [recorded, await finding("lost route").innerText()])
      for (const text of [change?.actor, "updated agent coder", "-job:code"]) expect(row).toContain(text);
    expect(await finding("thin workload").innerText()).toContain(LONG_NAME);
    expect(await finding("tool down").innerText()).toContain("tool:search");
    expect((await finding("unused pattern").allInnerTexts()).join()).toContain("job:compile");
    await expectPresentable(page, "activity-drift");
  });
});

test.runIf(hasBrowser)("a caller is offered neither decisions nor drift", async () => {
  const { tokens } = await newFleet();
  const { token } = await tokens.createToken({ role: Role.CALLER, principal: "user:1" });
  const page = await site.open("activity/drift", { width: 1280, token });
  await page.getByText("There is no such view").waitFor();
  expect(await tabsOf(page).allInnerTexts()).toEqual(["Tasks", "Leases", "Queue"]);
});

test.runIf(hasBrowser)(
  "the record passes over empty pages, and never calls itself empty while more follow",
  async () => {
    const { namespace } = await newFleet();
    const page = await site.open("activity/queue", { width: 1280, token: ADMIN_TOKEN, namespace });
    await page.route("**/ListDecisions", (route) => {
      const step = Number(route.request().postDataJSON().pageToken ?? 0);
      const last = { decisions: [{ decisionId: "1", actor: "user:long-ago", change: { kind: "rule", name: "old" } }] };
      return route.fulfill({ json: { ...(step === 17 && last), nextPageToken: step < 18 ? String(step + 1) : "" } });
    });
    await openTab(page, "Decisions");
    await page.getByText("No match in this part of the record").waitFor();
    await page.getByRole("button", { name: "Search the rest" }).click();
    expect(await rowsOf(page, "Decisions").innerText()).toContain("user:long-ago");
    await page.getByRole("button", { name: "Next" }).click();
    await page.getByText("The list has been searched to its end").waitFor();
  },
);
