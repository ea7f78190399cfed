import type { Locator, Page, Route } from "playwright-core";
import { describe, expect, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { type Clients, freshNamespace } from "../support/clients.js";
import { eventually } from "../support/waits.js";
import { expectPresentable, hasBrowser, useConsole, WIDTHS } from "./browser.js";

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
const reason = (page: Page): Promise<string> => page.locator(".start p").innerText();
const offered = (page: Page): Promise<string[]> => field(page, "Agent").locator("option").allTextContents();

async function choose(page: Page, label: string, value: string): Promise<void> {
  const answered = page.waitForResponse(/ResolveAgent/);
  await field(page, label).selectOption(value);
  await answered;
  await page.getByText("Checking which").first().waitFor({ state: "detached" });
}

describe.runIf(hasBrowser).each(WIDTHS)("at %i px", (width) => {
  test("a blocked Start gives the reason, and a credentials link only when that is the obstacle", async () => {
    const { namespace } = await seeded();
    const page = await site.open("new-task", { width, namespace });
    const link = page.getByRole("link", { name: /Add credentials/ });
    await field(page, "Requirements").fill("job:build");
    await choose(page, "Executor", "bare");
    expect(await reason(page)).toContain("No agent can run this on executor bare");
    expect(await page.locator(".notice p").innerText()).toBe(await reason(page));
    expect(await start(page).isDisabled()).toBe(true);
    expect(await link.getAttribute("href")).toMatch(/^#\/settings\/executors\?.*edit=bare/);
    await choose(page, "Executor", "linked");
    expect(await link.getAttribute("href")).toBe("https://example.com/keys");
    await choose(page, "Executor", "scripted");
    await page.getByText("javascript:void(0)").waitFor();
    expect(await link.count()).toBe(0);

    await choose(page, "Executor", "cloud");
    await choose(page, "Workflow", LONG);
    expect(await reason(page)).toContain(`${LONG} is locked to agent gemini, which cannot run this on executor cloud`);
    expect([await start(page).isDisabled(), await field(page, "Agent").isDisabled()]).toEqual([true, true]);
    expect(await offered(page)).toEqual(["gemini"]);
    await expectPresentable(page, "new-task-locked");
    await field(page, "Requirements").fill("report:nobody");
    await eventually(async () => expect(await reason(page)).toContain("report:nobody"));
    expect(await link.count()).toBe(0);
  });
});

describe.runIf(hasBrowser)("the agent", () => {
  test("is kept or replaced, only a pick is remembered, and Start leads to the task", async () => {
    const { namespace, catalog, tasks } = await seeded();
    const { workload } = await catalog.createWorkload({ workload: { flow: Flow.JOB, name: "Nightly build" } });
    const page = await site.open(`new-task?workload=${workload?.workloadId}`, { width: 1280, namespace });
    const lastUsed = async (): Promise<string> => (await catalog.resolveAgent({})).selectedAgent;
    await choose(page, "Agent", "codex");
    await choose(page, "Executor", "cloud");
    expect(await field(page, "Agent").inputValue()).toBe("codex");
    expect(await offered(page)).toEqual(["claude", "codex"]);

    await choose(page, "Executor", "");
    await choose(page, "Agent", "gemini");
    await eventually(async () => expect(await lastUsed()).toBe("gemini"));
    await choose(page, "Executor", "cloud");
    await field(page, "Input").fill("[1]");
    await eventually(async () => expect(await reason(page)).toBe("The input must be a JSON object."));
    await field(page, "Input").fill('{"branch": "main"}');
    await expectPresentable(page, "new-task");
    expect(await page.getByText("Switched from gemini to claude").count()).toBe(1);
    expect(await lastUsed()).toBe("gemini");

    const sent = page.waitForRequest(/RunWorkload/);
    await start(page).click();
    expect((await sent).postDataJSON()).toMatchObject({
      agent: "claude",
      executor: "cloud",
      input: { branch: "main" },
      requestId: expect.stringMatching(/^console-/),
    });
    await page.waitForURL(/activity\/tasks\//);
    expect(page.url()).toContain((await tasks.listTasks({})).tasks[0]?.taskId);
    await page.getByRole("link", { name: "Nightly build" }).waitFor();
  });

  test("is locked by a workflow on any page of the list, which the task then shows", async () => {
    const { namespace, admin } = await seeded();
    await admin.applyFleet({ workflows: Array.from({ length: 1_000 }, (_, at) => ({ name: `free-${at}` })) });
    const page = await site.open("new-task", { width: 1280, namespace });
    await field(page, "Requirements").fill("job:build");
    await choose(page, "Workflow", LONG);
    await start(page).click();
    await page.locator(".facts").getByText(LONG).waitFor();
    expect(await page.locator(".facts").innerText()).toContain("gemini");
  });

  test("is said to be pending, outlasts a slow earlier answer, and can be found among thousands", async () => {
    const { namespace } = await seeded(Array.from({ length: 2_000 }, (_, at) => `worker-${at}`));
    const page = await site.open("new-task", { width: 360, namespace });
    await field(page, "Requirements").fill("job:build");
    await page.getByText("The first 100 of 2,003").waitFor();
    await page.getByLabel("Search compatible agents").fill("worker-1999");
    await choose(page, "Agent", "worker-1999");
    expect(await offered(page)).toEqual(["worker-1999"]);

    const held: Route[] = [];
    await page.route(/ResolveAgent/, (route) =>
      route.request().postData()?.includes("bare") ? void held.push(route) : route.continue(),
    );
    await field(page, "Executor").selectOption("bare");
    await eventually(() => expect(held).toHaveLength(1));
    expect(await reason(page)).toBe("Checking which agents are compatible…");
    expect(await start(page).isDisabled()).toBe(true);
    await choose(page, "Executor", "cloud");
    await held[0]?.fulfill({ json: { state: "SELECTION_STATE_NONE_COMPATIBLE", message: "Too late." } });
    await expectPresentable(page, "new-task-replaced");
    expect(await field(page, "Agent").inputValue()).toBe("claude");
    expect(await start(page).isEnabled()).toBe(true);
  });
});
