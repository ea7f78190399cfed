import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { AgentSource } from "../../src/gen/caproute/v1/agent_pb.js";
import { Result } from "../../src/gen/caproute/v1/routing_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, WITH_TOKENS } from "../authority/tokens-support.js";
import { freshNamespace } from "../support/clients.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { prefer, putQuota } from "../support/policy.js";
import { register } from "../support/registration.js";
import { allow, allowNothing, deny, under } from "../support/rules.js";
import { dispatch } from "../support/tasks.js";
import { expectPresentable, hasBrowser, press, useConsole } from "./browser.js";

const token = ADMIN_TOKEN;
const WORK = "tool:github/create_issue";
const site = useConsole(WITH_TOKENS);

/** Twelve agents, of which each gate stops some. */
async function busyFleet(): Promise<Fleet> {
  const fleet = fleetOf(await freshNamespace(site.server, { token }));
  const group = (name: string, size: number, pattern: string, credentials: string[] = []) =>
    Array.from({ length: size }, (_, at) => ({
      name: `${name}-${at + 1}`,
      group: name,
      capabilities: [pattern],
      credentials,
      acceptsTasks: true,
    }));
  await fleet.admin.applyFleet({
    agents: [
      ...group("triage", 3, "tool:github/*"),
      ...group("reviewer", 2, WORK, ["anthropic"]),
      ...group("release", 3, "tool:*"),
      ...group("reports", 4, "report:*"),
    ],
    agentStates: [{ agentName: "triage-3", draining: true }],
    executors: [{ name: "cloud", remote: true }],
  });
  await deny(fleet, "staff-only", ["tenant:*"], ["*"], ["release"]);
  for (const agent of ["triage-1", "triage-2"]) await fleet.grant(WORK, { agent });
  return fleet;
}

const heading = (page: Page, name: string): Promise<void> => page.getByRole("heading", { name, exact: true }).waitFor();

describe.runIf(hasBrowser)("a question", () => {
  test("a typed question shows its funnel and fixes, and its address asks it again", async () => {
    const { namespace } = await busyFleet();
    const page = await site.open("explain", { namespace, token });
    await page.getByLabel("Requirements").fill("tool:githb/create_issue");
    await page.getByLabel("Principal").fill("tenant:acme");
    await page.getByLabel("Executor").selectOption("cloud");
    await page.getByLabel("As a task").check();
    await page.getByLabel("Pin to agent").fill("release");
    await page.getByRole("link", { name: "Edit rule staff-only" }).waitFor();
    await page.getByLabel("Requirements").fill(WORK);
    await page.getByLabel("Pin to agent").fill("reviewer");
    await page.getByRole("link", { name: "Edit executor cloud" }).waitFor();
    await page.getByLabel("Pin to agent").fill("");
    await heading(page, "Busy");
    await page.reload();
    await heading(page, "Busy");
    expect(await page.getByLabel("As a task").isChecked()).toBe(true);
    expect(
      await page.locator(".funnel li").evaluateAll((steps) =>
        steps.map((it) =>
          [...it.children]
            .slice(0, 4)
            .map((part) => part.textContent)
            .join(""),
        ),
      ),
    ).toEqual([
      "considered12",
      "declared8stops 4",
      "authorized5stops 3",
      "compatible3stops 2",
      "available2stops 1",
      "has free slot0stops 2",
    ]);
    expect(await page.getByRole("row", { name: /release-1/ }).innerText()).toContain("staff-only");
    await expectPresentable(page, "explain");
  });

  test("a near spelling is one click, and a caller pages through only what it may see", async () => {
    const fleet = fleetOf(await freshNamespace(site.server, { token }));
    const names = Array.from({ length: 30 }, (_, at) => `open-${"w".repeat(100)}-${at}`);
    await fleet.admin.applyFleet({
      agents: [...names, "secret"].map((name) => ({ name, capabilities: ["tool:github/*"] })),
    });
    await allowNothing(fleet);
    await allow(fleet, "open", ["*"], ["*"], ["open-*"]);
    const caller = await fleet.tokens.createToken({ role: Role.CALLER, principal: "user:1" });
    const page = await site.open("explain?requires=tool:githb/create_issue", { width: 360, token: caller.token });
    await heading(page, "Unroutable");
    await page.getByText("1 more agent is hidden").waitFor();
    expect(await page.getByRole("main").getByRole("link").count()).toBe(0);
    await expectPresentable(page, "explain-caller");
    await page.getByRole("button", { name: `Use ${WORK}` }).click();
    await page.getByRole("heading", { name: /^Granted to open-/ }).waitFor();
    expect(page.url()).toContain(`requires=${encodeURIComponent(WORK)}`);
    await page.getByRole("button", { name: "Next" }).click();
    await expect.poll(() => page.locator("tbody tr").count(), { timeout: 10_000 }).toBe(5);
    await page.getByLabel("Requirements").fill("tool:*");
    expect(await page.getByRole("alert").innerText()).toContain("*");
  });
});

test.runIf(hasBrowser)(
  "a lease and a task are explained by their ids, and a space stays in its requirement",
  async () => {
    const fleet = await busyFleet();
    const { leaseId } = await fleet.grant("report:sales", { agent: "reports-2" });
    const { taskId } = await dispatch(fleet, { requiredCapabilities: ["job:nobody", "action:send mail"] });
    const page = await site.open(`explain?lease_id=${leaseId}`, { width: 360, namespace: fleet.namespace, token });
    await page.getByText("It was granted to reports-2").waitFor();
    await page.goto(page.url().replace(`lease_id=${leaseId}`, `task_id=${taskId}`));
    await heading(page, "Unroutable");
    await expectPresentable(page, "explain-task");
    await page.getByRole("link", { name: "Edit as a new question" }).click();
    expect(await page.getByLabel("Requirements").inputValue()).toBe('job:nobody "action:send mail"');
    const asked = page.waitForRequest((request) => request.postData()?.includes("user:1") ?? false);
    await page.getByLabel("Principal").fill("user:1");
    expect((await asked).postDataJSON().requiredCapabilities).toEqual(["job:nobody", "action:send mail"]);
  },
);

describe.runIf(hasBrowser)("following a fix gets the work granted", () => {
  async function start() {
    const fleet = fleetOf(await freshNamespace(site.server, { token }));
    const page = await site.open("explain", { namespace: fleet.namespace, token });
    await heading(page, "Explain");
    const granted = (agent: string) => heading(page, `Granted to ${agent}`);
    const ask = (query: string) => page.goto(`${site.server.url}/#/explain?ns=${fleet.namespace}&${query}`);
    const label = (name: string) => page.getByLabel(name, { exact: true });
    /** Follows a fix's link, fills in what is left, saves, and comes back to the question. */
    async function follow(name: string, method: string, fill?: () => Promise<void>, button = "Save"): Promise<void> {
      const question = page.url();
      await page.getByRole("link", { name, exact: true }).click();
      await fill?.();
      let isSaved = false;
      page.on("response", (response) => {
        isSaved ||= response.url().endsWith(`/${method}`) && response.ok();
      });
      await page.locator('form [aria-busy="false"]').waitFor();
      await press(page, button);
      await expect.poll(() => isSaved, { timeout: 10_000 }).toBe(true);
      await page.getByRole("dialog").waitFor({ state: "detached" });
      await page.goto(question);
    }
    async function confirm(verb: string, subject: string): Promise<void> {
      await press(page, `${verb} ${subject}`);
      await press(page, verb);
    }
    return { fleet, page, granted, ask, label, follow, confirm };
  }

  test("by changing the question", async () => {
    const { fleet, page, granted, ask, label } = await start();
    await fleet.put("w-1", ["job:a", "job:b"], { group: "w" });
    await putQuota(fleet, { unit: "tokens", limit: 100 });
    await ask(`requires=${encodeURIComponent('["job:a", "job:b"]')}&exclude=w&exclude=other&cost=tokens=500`);
    await press(page, "Ask for them separately");
    await press(page, "Stop excluding w");
    await press(page, "Ask with 100 tokens");
    await granted("w-1");
    expect(await label("Exclude").inputValue()).toBe("other");
  });

  test("by lifting switches and editing rules, executors and quotas, which only an admin is offered", async () => {
    const { fleet, page, granted, ask, label, follow, confirm } = await start();
    await fleet.put("w-1", ["job:a"], { group: "w", credentials: ["key"] });
    await fleet.admin.applyFleet({
      agentStates: [
        { agentName: "w", disabled: true },
        { agentName: "w-1", draining: true },
      ],
      executors: [{ name: "cloud", remote: true }],
    });
    await allowNothing(fleet);
    await deny(fleet, "no-tenants", ["tenant:*"]);
    await putQuota(fleet, { unit: "tokens", limit: 100 });
    const question = "requires=job:a&principal=tenant:acme&executor=cloud&cost=tokens=500";
    const viewer = await site.openAs(fleet, Role.VIEWER, `explain?${question}`);
    await viewer.getByRole("link", { name: "Open agent w-1" }).waitFor();
    expect(await viewer.locator(".fixes").locator("a, button").allTextContents()).toEqual([
      "Ask with 100 tokens",
      "Open agent w-1",
    ]);
    await viewer.close();
    await ask(question);
    await page.getByRole("button", { name: "Enable w", exact: true }).waitFor();
    await expectPresentable(page, "explain-fixes");
    await confirm("Enable", "w");
    await confirm("Resume", "w-1");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await follow("Edit rule no-tenants", "PutRule", () => label("Principals").fill("tenant:other"));
    await follow("Add a rule for tenant:acme", "PutRule");
    await follow("Edit executor cloud", "PutExecutor");
    await follow("Edit quota q", "PutQuota", () => page.getByText("Limit: now 500, in place of 100").waitFor());
    await granted("w-1");
    expect((await fleet.policy.getRule({ ruleName: "tenant:acme-through-w" })).rule).toMatchObject({
      principals: ["tenant:acme"],
      capabilities: ["job:a"],
      groups: ["w"],
    });
  });

  test("by readmitting an agent and shortening the wait for a tier", async () => {
    const { fleet, page, granted, ask, follow, confirm } = await start();
    for (const name of ["sick", "well"]) await fleet.put(name, ["job:a"], { group: "pool" });
    for (let count = 0; count < 12; count++) {
      const { leaseId, selectedAgent } = await fleet.grant("job:a");
      await fleet.routing.release({ leaseId, result: selectedAgent === "sick" ? Result.FAILED : Result.SUCCEEDED });
    }
    await fleet.grant("job:a");
    await fleet.put("dear", ["job:a"]);
    await prefer(fleet, [
      { targets: [{ group: "pool" }], spillAfter: { seconds: 600n } },
      { targets: [{ group: "dear" }] },
    ]);
    await ask("requires=job:a&wait=60&key=order-7");
    await heading(page, "Busy");
    await page.getByText('Preference p sets the tiers. Affinity key "order-7"').waitFor();
    // Nothing slow comes before this, since the ejection gives way to a trial after 30 seconds.
    await confirm("Readmit", "sick");
    await granted("sick");
    await fleet.grant("job:a");
    await heading(page, "Busy");
    await expectPresentable(page, "explain-tiers");
    await follow("Edit preference p", "PutPreference");
    await granted("dear");
  });

  test("by adding and editing an agent, also in place of one that only its own code can mend", async () => {
    const { fleet, page, granted, ask, label, follow } = await start();
    await ask("requires=job:a");
    await follow("Add an agent for this work", "PutAgent", () => label("Name").fill("w"), "Add");
    await granted("w");
    const { leaseId } = await fleet.grant("job:a");
    await ask("requires=job:a&requires=skill:write&task=1");
    await follow("Add it to w", "PutAgent");
    await follow("Let w accept tasks", "PutAgent");
    await follow("Raise the capacity of w", "PutAgent");
    await granted("w");
    await ask(`requires=job:a&parent=${leaseId}`);
    await follow("Add an agent for this work", "PutAgent", () => label("Name").fill("other"), "Add");
    await granted("other");

    const coded = await register(fleet, "coded", ["tool:merge"]);
    await fleet.agents.heartbeat({ ...coded, downCapabilities: ["tool:merge"], draining: true });
    await ask("requires=tool:merge");
    await page.getByText("This is mended where coded runs.").waitFor();
    expect(await page.getByRole("button", { name: "Resume coded" }).count()).toBe(0);
    await fleet.agents.heartbeat(coded);
    await granted("coded");
  });

  test("by adding an agent in place of one that is offline, or starting that one", async () => {
    const { fleet, page, granted, ask, label, follow } = await start();
    await fleet.put("gone", ["job:a"]);
    await fleet.agents.transferAgent({ agentName: "gone", source: AgentSource.CODE });
    await ask("requires=job:a&agent=gone");
    await page.getByText("To route this to gone, start gone.").waitFor();
    await expectPresentable(page, "explain-offline");
    await press(page, "Ask without the pin");
    await follow("Add an agent for this work", "PutAgent", () => label("Name").fill("spare"), "Add");
    await granted("spare");
    await label("Pin to agent").fill("gone");
    await heading(page, "Unroutable for now");
    await register(fleet, "gone", ["job:a"]);
    await granted("gone");
  });

  test("by leaving a delegation's scope, whether the question was typed or is a task's", async () => {
    const { fleet, page, granted, ask, label } = await start();
    await fleet.put("boss", ["job:lead"]);
    await fleet.put("w", ["job:a"], { acceptsTasks: true });
    const parent = await fleet.grant("job:lead", {
      principal: "user:1",
      delegationScope: { capabilities: ["tool:*"] },
    });
    const { taskId } = await dispatch(fleet, { ...under(parent), excludedAgents: ["w"] });
    for (const question of [`requires=job:a&exclude=w&parent=${parent.leaseId}`, `task_id=${taskId}`]) {
      await ask(question);
      await page.getByText("Only whoever takes the lease of boss can put job:a in its scope.").waitFor();
      await press(page, "Stop excluding w");
      await page.getByText("To route this to w, lease boss with a delegation scope that covers job:a.").waitFor();
      await press(page, "Ask without the parent");
      await granted("w");
      expect(await label("Principal").inputValue()).toBe("user:1");
    }
  });
});
