import type { Locator, Page, Route } from "playwright-core";
import { describe, expect, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { type Clients, freshNamespace } from "../support/clients.js";
import { eventually } from "../support/waits.js";
import { expectPresentable, hasBrowser, loseAnswers, useConsole } from "./browser.js";

const LONG = `locked-${"w".repeat(100)}`;
const site = useConsole();

async function seeded(more: string[] = []): Promise<Clients> {
  const clients = await freshNamespace(site.server);
  await clients.admin.applyFleet({
    agents: ["claude", "codex", "gemini", ...more].map((name) => ({
      name,
      capabilities: ["job:*"],
      credentials: [name],
      acceptsTasks: true,
    })),
    executors: [
      { name: "cloud", remote: true, credentials: ["claude", "codex"] },
      { name: "bare", remote: true },
      { name: "linked", remote: true, settingsUrl: "https://example.com/keys" },
      { name: "scripted", remote: true, settingsUrl: "javascript:void(0)" },
    ],
    workflows: [{ name: LONG, lockedAgent: "gemini" }],
  });
  return clients;
}

const field = (page: Page, label: string): Locator => page.getByLabel(label, { exact: true });
const start = (page: Page): Locator => page.getByRole("button", { name: "Start" });
const notice = (page: Page): Locator => page.locator(".agent-notice");
const expectNotice = (page: Page, text: string): Promise<void> => notice(page).getByText(text).waitFor();
const offered = (page: Page): Promise<string[]> => field(page, "Agent").locator("option").allTextContents();

const choose = (page: Page, label: string, value: string): Promise<unknown> => field(page, label).selectOption(value);

describe.runIf(hasBrowser)("a new task", () => {
  test("names the real obstacle, links to credentials only if they are it, and keeps its draft", async () => {
    const { namespace, agents } = await seeded();
    await agents.putAgent({ agent: { name: "scribe", capabilities: ["report:*"] } });
    const page = await site.open("new-task", { width: 360, namespace });
    const link = page.getByRole("link", { name: /Add credentials/ });
    await field(page, "Requirements").fill("report:weekly");
    await expectNotice(page, "The nearest is scribe, but it does not accept tasks.");
    expect([await link.count(), await start(page).isDisabled()]).toEqual([0, true]);
    await field(page, "Requirements").fill("job:build");
    await field(page, "Input").fill('{"branch": "main"}');
    await choose(page, "Executor", "bare");
    await expectNotice(page, "No agent can run this on executor bare");
    await link.click();
    await page.waitForURL(/settings\/executors\?.*edit=bare/);
    await page.goBack();
    await expectNotice(page, "No agent can run this on executor bare");
    expect(await field(page, "Input").inputValue()).toBe('{"branch": "main"}');
    await choose(page, "Executor", "linked");
    await expectNotice(page, "on executor linked");
    expect(await link.getAttribute("href")).toBe("https://example.com/keys");
    await choose(page, "Executor", "scripted");
    await expectNotice(page, "javascript:void(0)");
    expect(await link.count()).toBe(0);

    await choose(page, "Executor", "cloud");
    await choose(page, "Workflow", LONG);
    await expectNotice(page, `${LONG} is locked to agent gemini, which cannot run this on executor cloud`);
    expect([await start(page).isDisabled(), await field(page, "Agent").isDisabled()]).toEqual([true, true]);
    expect(await offered(page)).toEqual(["gemini"]);
    await expectPresentable(page, "new-task-locked");
    await choose(page, "Executor", "");
    await start(page).click();
    await page.locator(".facts").getByText(LONG).waitFor();
    expect(await page.locator(".facts").innerText()).toContain("gemini");
  });

  test("goes to any suitable agent unless one is picked, and a lost answer makes no second", async () => {
    const { namespace, catalog, tasks } = await seeded();
    const { workload } = await catalog.createWorkload({ workload: { flow: Flow.JOB, name: "Nightly build" } });
    await catalog.recordAgentChoice({ agentName: "codex" });
    const page = await site.open(`new-task?workload=${workload?.workloadId}`, { width: 1280, namespace });
    await loseAnswers(page, "RunWorkload", 4);
    await start(page).click();
    await page.getByText("may or may not be done").waitFor();
    await page.unrouteAll();
    await page.reload();
    await start(page).click();
    await page.getByRole("link", { name: "Nightly build" }).waitFor();
    expect((await tasks.listTasks({})).tasks).toMatchObject([{ route: { agent: "" } }]);

    await page.goBack();
    const lastUsed = async (): Promise<string> => (await catalog.resolveAgent({})).selectedAgent;
    await choose(page, "Agent", "gemini");
    await eventually(async () => expect(await lastUsed()).toBe("gemini"));
    await choose(page, "Executor", "cloud");
    await expectNotice(page, "Switched from gemini to claude");
    expect(await offered(page)).toEqual(["Any suitable agent", "claude", "codex"]);
    await field(page, "Input").fill('{"id": 1234567890123456789}');
    await start(page).click();
    await page.getByText("Nothing was done. Check Input.").waitFor();
    await field(page, "Input").fill('{"branch": "main"}');
    await expectPresentable(page, "new-task");
    expect(await lastUsed()).toBe("gemini");
    await start(page).click();
    await page.getByText('"branch": "main"').and(page.locator("pre")).waitFor();
    expect((await tasks.listTasks({})).tasks[0].route).toMatchObject({ agent: "claude", executor: "cloud" });
  });

  test("finds an agent and a workflow among hundreds, and outlasts a slow earlier answer", async () => {
    const names = Array.from({ length: 300 }, (_, at) => `worker-${at}`);
    const { namespace, admin } = await seeded(names);
    await admin.applyFleet({ workflows: names.map((name) => ({ name: `to-${name}`, lockedAgent: name })) });
    const page = await site.open("new-task", { width: 360, namespace, colorScheme: "dark" });
    await field(page, "Requirements").fill("job:build");
    await page.getByLabel("Search workflows").fill("to-worker-298");
    await choose(page, "Workflow", "to-worker-298");
    await eventually(async () => expect(await offered(page)).toEqual(["worker-298"]));
    await choose(page, "Workflow", "None");
    await page.getByLabel("Search compatible agents").fill("worker-299");
    await choose(page, "Agent", "worker-299");
    expect(await offered(page)).toEqual(["Any suitable agent", "worker-299"]);

    const held: Route[] = [];
    await page.route(/ResolveAgent/, (route) =>
      route.request().postData()?.includes("bare") ? void held.push(route) : route.continue(),
    );
    await choose(page, "Executor", "bare");
    await eventually(() => expect(held).toHaveLength(1));
    await expectNotice(page, "Checking which agents are compatible…");
    expect(await start(page).isDisabled()).toBe(true);
    await choose(page, "Executor", "cloud");
    await expectNotice(page, "Switched from worker-299 to claude");
    await held[0]?.fulfill({ json: { state: "SELECTION_STATE_NONE_COMPATIBLE", message: "Too late." } });
    expect([await field(page, "Agent").inputValue(), await start(page).isEnabled()]).toEqual(["claude", true]);
  });
});
