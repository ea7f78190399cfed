import { describe, expect, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Result } from "../../src/gen/caproute/v1/routing_pb.js";
import { freshNamespace } from "../support/clients.js";
import { expectPresentable, hasBrowser, press, useConsole, WIDTHS } from "./browser.js";

const MARKUP = "<b>Writes</b> reports";
const site = useConsole();

describe.runIf(hasBrowser).each(WIDTHS)("at %i px", (width) => {
  test("the editor suggests, warns without blocking, and keeps both sides of a conflict", async () => {
    const { agents, catalog, routing, namespace } = await freshNamespace(site.server);
    const agent = { name: "writer", description: MARKUP, capabilities: ["job:*"], acceptsTasks: true };
    await agents.putAgent({ agent });
    await agents.registerAgent({ agent: { name: "coder", capabilities: ["tool:*"], downCapabilities: ["tool:git"] } });
    await catalog.createWorkload({ workload: { flow: Flow.REPORT, name: "Daily digest" } });
    const page = await site.open("agents/writer", { width, namespace });
    const box = page.getByLabel("Add a capability");

    await box.fill("rep");
    const options = page.getByRole("listbox").getByRole("option");
    await expect.poll(() => options.allInnerTexts()).toEqual(["report:*", "report:daily-digest"]);
    await expectPresentable(page, "agent-editor");
    for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await box.press(key);
    await box.fill("auto-tag");
    await page.getByText(/^pattern "auto-tag" is neither/).waitFor();

    await agents.putAgent({ agent: { ...agent, capabilities: ["job:*", "skill:edit"], capacity: 7 } });
    await page.getByText("0/7").waitFor();
    await press(page, "Save");
    await press(page, "Merge my edit");
    await page.getByRole("button", { name: "Remove skill:edit" }).waitFor();
    await box.fill("tool:pen");
    await press(page, "Save");
    await page.getByText("Saved.", { exact: false }).filter({ hasText: "auto-tag" }).waitFor();
    expect((await agents.getAgent({ agentName: "writer" })).agent).toMatchObject({
      capabilities: ["auto-tag", "job:*", "report:daily-digest", "skill:edit", "tool:pen"],
      capacity: 7,
    });
    expect((await routing.explain({ requiredCapabilities: ["report:daily-digest"] })).selectedAgent).toBe("writer");

    await page.getByRole("link", { name: "All agents" }).click();
    for (const text of ["auto-tag", MARKUP, "tool:git down"]) await page.getByRole("table").getByText(text).waitFor();
    await expectPresentable(page, "agents");
    await press(page, "Disable writer");
    await page.getByRole("list", { name: "Would lose its route" }).getByText("Daily digest").waitFor();
    await expectPresentable(page, "agent-disable");
    await press(page, "Disable");
    await page.getByRole("button", { name: "Enable writer" }).waitFor();

    await page.getByRole("link", { name: "coder" }).click();
    await page.getByText("Read-only").waitFor();
    expect(await box.count()).toBe(0);
  });
});

test.runIf(hasBrowser)("10,000 agents are paged and searched, and adding never replaces one", async () => {
  const { admin, namespace } = await freshNamespace(site.server);
  await admin.applyFleet({ agents: Array.from({ length: 10_000 }, (_, at) => ({ name: `worker-${at}` })) });
  const page = await site.open("agents", { width: 1280, namespace });
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByText("Page 2 · 10,000 in all").waitFor();
  await page.getByLabel("Search agents").pressSequentially("worker-9876");
  await expect.poll(() => page.getByRole("table").getByRole("link").allInnerTexts()).toEqual(["worker-9876"]);

  await page.getByRole("button", { name: "Add agent" }).click();
  const name = page.getByLabel("Name", { exact: true });
  await name.fill("Worker-1");
  await name.press("Enter");
  await page.getByText("is taken by another agent").waitFor();
  await name.fill("newcomer");
  await name.press("Enter");
  await page.getByRole("button", { name: "Delete newcomer" }).click();
  await page.getByRole("button", { name: "Delete", exact: true }).click();
  await page.getByText("Page 1 · 10,000 in all").waitFor();
});

test.runIf(hasBrowser)("an agent that is ejected or stuck is not shown as plainly online", async () => {
  const { agents, routing, namespace } = await freshNamespace(site.server);
  for (const name of ["broken", "sound"]) await agents.putAgent({ agent: { name, capabilities: ["job:*"] } });
  await agents.registerAgent({ agent: { name: "wedged", stuckHandlerCount: 1 } });
  for (let n = 0; n < 4; n++) {
    const { leaseId } = await routing.lease({ requiredCapabilities: ["job:a"], agent: "broken" });
    await routing.release({ leaseId, result: Result.FAILED });
  }
  const page = await site.open("agents", { width: 1280, namespace });
  const badges = page.getByRole("table").locator(".badge");
  await expect.poll(() => badges.allInnerTexts()).toEqual(["ejected", "online", "1 stuck"]);
});
