import { describe, expect, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Result } from "../../src/gen/caproute/v1/routing_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { expectPresentable, hasBrowser, press, rowsOf, useConsole } from "./browser.js";

const MARKUP = "<b>Writes</b> reports";
const site = useConsole(WITH_TOKENS);

const button = (page, name) => page.getByRole("button", { name, exact: true });

describe.runIf(hasBrowser)("agents", () => {
  test("two admins' edits merge or offer a choice, and a save keeps what the form does not show", async () => {
    const fleet = await rootOf(site.server);
    const { agents, catalog } = fleet;
    const hidden = {
      group: "writers",
      endpointBinding: "GRPC",
      endpointTenant: "shop",
      capabilityDetails: [{ capability: "job:edit", description: "Edits" }],
    };
    const agent = { name: "writer", description: MARKUP, capabilities: ["job:edit"], endpoint: "writer:1", ...hidden };
    await agents.putAgent({ agent });
    await catalog.createWorkload({ workload: { flow: Flow.REPORT, name: "Daily digest" } });
    const page = await site.openAs(fleet, Role.ADMIN, "agents/writer?with.capabilities=tool:ink");
    await button(page, "Remove tool:ink").waitFor();
    await expect.poll(() => page.url()).not.toContain("with.");

    const box = page.getByRole("combobox", { name: "Capabilities" });
    await box.fill("rep");
    const options = page.getByRole("listbox").getByRole("option");
    await expect.poll(() => options.allInnerTexts()).toEqual(["report:*", "report:daily-digest"]);
    for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await box.press(key);
    await page.getByLabel("Capacity").fill("3");
    await page.getByLabel("Credentials").fill("a, b");
    await box.fill("auto-tag");
    await page.getByText(/^Pattern "auto-tag" is neither/).waitFor();

    await agents.putAgent({ agent: { ...agent, capabilities: ["job:edit", "skill:edit"], capacity: 7, version: "2" } });
    await page.getByRole("radio", { name: "Theirs: 7" }).check();
    await expectPresentable(page, "agent-editor");
    await press(page, "Merge my edit");
    await page.getByText("See above for warnings.").waitFor();
    await press(page, "Save");
    await page.getByText("Saved.").waitFor();
    expect((await agents.getAgent({ agentName: "writer" })).agent).toMatchObject({
      ...hidden,
      capabilities: ["auto-tag", "job:edit", "report:daily-digest", "skill:edit", "tool:ink"],
      credentials: ["a", "b"],
      description: MARKUP,
      capacity: 7,
      version: "2",
    });

    await box.fill("tool:pen");
    await agents.deleteAgent({ agentName: "writer" });
    await page.getByText("Someone else deleted this agent.").waitFor();
    await button(page, "Delete writer").waitFor({ state: "detached" });
  });

  test("drain, disable and delete show the queued work that they strand", async () => {
    const fleet = await rootOf(site.server);
    const { agents, routing, tasks } = fleet;
    await agents.putAgent({ agent: { name: "only", capabilities: ["job:*"], acceptsTasks: true } });
    const { leaseId } = await routing.lease({ requiredCapabilities: ["job:held"] });
    await tasks.dispatch({ requiredCapabilities: ["job:queued"] });
    const page = await site.openAs(fleet, Role.ADMIN, "agents/only");
    const stranded = page.getByRole("list", { name: "Would lose its route" }).getByText("1 waiting task");
    for (const verb of ["Drain", "Disable"]) {
      await press(page, `${verb} only`);
      await stranded.waitFor();
      await press(page, verb);
      await press(page, `${verb === "Drain" ? "Resume" : "Enable"} only`);
      await page.getByText("Would gain a route").waitFor();
      await press(page, verb === "Drain" ? "Resume" : "Enable");
      await page.getByText("online", { exact: true }).waitFor();
    }
    await press(page, "Delete only");
    await stranded.waitFor();
    await page.getByRole("list", { name: "Leases that would be revoked" }).getByText(leaseId).waitFor();
    await expectPresentable(page, "agent-delete");
    await press(page, "Delete");
    await page.getByText("No agents yet").waitFor();
  });

  test("10,000 agents are paged and searched, and adding never replaces a namesake", async () => {
    const fleet = await rootOf(site.server);
    const { admin, agents } = fleet;
    await admin.applyFleet({ agents: Array.from({ length: 10_000 }, (_, at) => ({ name: `worker-${at}` })) });
    const page = await site.openAs(fleet, Role.ADMIN, "agents?new&new.capabilities=tool:github/*");
    const name = page.getByLabel("Name", { exact: true });
    await name.fill("Worker-1");
    await page.getByText("This would be refused.").waitFor();
    await name.press("Enter");
    await page.getByText("This agent exists already").waitFor();
    expect((await agents.getAgent({ agentName: "worker-1" })).agent?.capabilities).toEqual([]);
    await name.fill("newcomer");
    await page.getByText("No known work would lose its route.").waitFor();
    await press(page, "Add");
    await page.getByRole("link", { name: "All agents" }).click();

    await press(page, "Next");
    await page.getByText("Page 2 · 10,001 in all").waitFor();
    await page.getByLabel("Search agents").fill("tool:github/create_issue");
    await expect.poll(() => page.getByRole("table").getByRole("link").allInnerTexts()).toEqual(["newcomer"]);
  });

  test("what holds an agent back is shown, and only what can be lifted is offered", async () => {
    const fleet = await rootOf(site.server);
    const { agents, routing } = fleet;
    for (const name of ["broken", "sound"])
      await agents.putAgent({ agent: { name, description: MARKUP, capabilities: ["job:*"] } });
    await agents.putAgent({ agent: { name: "crew-1", group: "crew" } });
    await agents.setAgentState({ agentName: "crew", disabled: true });
    await agents.registerAgent({ agent: { name: "leaving", draining: true } });
    await agents.registerAgent({
      agent: { name: "wedged", stuckHandlerCount: 1, capabilities: ["tool:*"], downCapabilities: ["tool:git"] },
    });
    for (let n = 0; n < 4; n++) {
      const { leaseId } = await routing.lease({ requiredCapabilities: ["job:a"], agent: "broken" });
      await routing.release({ leaseId, result: Result.FAILED });
    }
    const page = await site.openAs(fleet, Role.ADMIN, "agents");
    await expect
      .poll(() => page.getByRole("table").locator(".badge").allInnerTexts())
      .toEqual(["ejected", "disabled", "draining", "online", "1 down", "1 stuck"]);
    for (const text of [MARKUP, "tool:git down"]) await page.getByRole("table").getByText(text).first().waitFor();
    expect(await page.getByRole("button", { name: /^(Resume|Enable)/ }).count()).toBe(0);
    await expectPresentable(page, "agents");
    await press(page, "Add agent");
    await expectPresentable(page, "agent-new");
    await press(page, "Cancel");

    for (const [name, text] of [
      ["leaving", "It is draining itself"],
      ["crew-1", "Its whole group is disabled"],
    ]) {
      await page.getByRole("link", { name }).click();
      await page.getByText(text).waitFor();
      await page.goBack();
    }

    const viewer = await site.openAs(fleet, Role.VIEWER, "agents/broken");
    await viewer.getByText("only an admin can edit").waitFor();
    expect(await viewer.getByRole("main").getByRole("button").count()).toBe(0);

    await page.getByRole("link", { name: "broken" }).click();
    await rowsOf(page, "Ejections").getByText("job:*", { exact: true }).waitFor();
    await expectPresentable(page, "agent-ejected");
    await press(page, "Readmit broken");
    await page.getByText("No known work would lose its route.").waitFor();
    await press(page, "Readmit");
    await page.getByText("online", { exact: true }).waitFor();
    expect((await agents.getAgent({ agentName: "broken" })).agent?.ejections).toEqual([]);
  });
});
