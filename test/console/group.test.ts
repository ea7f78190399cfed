import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { Result } from "../../src/gen/caproute/v1/routing_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { fleetOf } from "../support/fleet.js";
import { dispatch, fail } from "../support/tasks.js";
import { expectPresentable, hasBrowser, loseAnswers, press, rowsOf, useConsole } from "./browser.js";

const site = useConsole(WITH_TOKENS);

async function act(page: Page, verb: string, name: string, warning = ""): Promise<void> {
  const button = page.getByRole("button", { name: new RegExp(`^${verb} (\\w+ )?${name}$`) });
  await button.click();
  const dialog = page.getByRole("dialog");
  if (warning) await dialog.getByText(warning).first().waitFor();
  await dialog.getByRole("button", { name: new RegExp(`^${verb}`) }).click();
  await button.waitFor({ state: "detached" });
}

const cellsOf = async (page: Page, table: string) =>
  (await rowsOf(page, table).allInnerTexts()).map((row) => row.trim().split(/\s+/).join(" "));

test.runIf(hasBrowser)("a group's page shows how it does, and lifts its ejections and switches", async () => {
  const fleet = fleetOf(await rootOf(site.server));
  const worker = { group: "search", acceptsTasks: true, capacity: 4, description: "Searches the web." };
  await fleet.put("search-1", ["tool:search", "job:index"], { ...worker, version: "1.4" });
  await fleet.put("search-2", ["tool:search"], { ...worker, version: "2.0" });
  await fleet.put("other", ["job:other"]);
  await fleet.grant("job:other");
  for (let count = 0; count < 12; count++) {
    const { leaseId, selectedAgent } = await fleet.grant("tool:search");
    await fleet.routing.release({ leaseId, result: selectedAgent === "search-2" ? Result.FAILED : Result.SUCCEEDED });
  }
  const { taskId } = await fail(fleet, await dispatch(fleet, { requiredCapabilities: ["job:index"], maxAttempts: 1 }));

  const page = await site.openAs(fleet, Role.ADMIN, "groups/Search");
  await page.getByText("Of its 13 leases").waitFor();
  expect(await page.locator(".facts").innerText()).toMatch(/Succeeded\s+8\s+Failed\s+5\s.*Running\s+0/s);
  expect(await cellsOf(page, "Versions")).toEqual(["1.4 1 1 0 0", "2.0 1 1 0 1"]);
  expect(await page.locator("nav [aria-current=page]").innerText()).toBe("Agents");
  expect(await rowsOf(page, "Failed tasks").getByRole("link").first().getAttribute("href")).toContain(taskId);
  await expectPresentable(page, "group");

  await act(page, "Readmit", "search-2");
  expect((await fleet.agents.getAgent({ agentName: "search-2" })).agent?.ejections).toEqual([]);
  await act(page, "Disable", "search", "tool:search");
  await page.getByText("group disabled").waitFor();
  await act(page, "Enable", "search");
  expect((await fleet.admin.listAgentStates({})).agentStates).toEqual([]);

  // An instance's name is no group, and a group needs no instance to be switched.
  await page.evaluate(`location.hash = "#/groups/search-1"`);
  await page.getByText("is an instance of the group").waitFor();
  await page.evaluate(`location.hash = "#/groups/later"`);
  await act(page, "Drain", "later", "no route is lost");
  await page.getByText("group draining").waitFor();
  await act(page, "Disable", "later");
  await act(page, "Enable", "later");
  await fleet.admin.applyFleet({ prune: ["agents"], force: true });
  expect((await fleet.admin.listAgentStates({})).agentStates).toMatchObject([{ agentName: "later", draining: true }]);
  await expectPresentable(page, "group-empty");
  await loseAnswers(page, "SetAgentState");
  await act(page, "Resume", "later");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect((await fleet.admin.listAgentStates({})).agentStates).toEqual([]);
});

test.runIf(hasBrowser)("a large group is paged, and says which figures cover only a part of it", async () => {
  const fleet = fleetOf(await rootOf(site.server));
  const agents = Array.from({ length: 1_050 }, (_, n) => ({
    name: `pool-${1_000 + n}`,
    group: "pool",
    capabilities: ["job:a"],
    version: n < 1_040 ? "1" : "2",
  }));
  await fleet.admin.applyFleet({ agents });
  const page = await site.openAs(fleet, Role.VIEWER, "groups/pool");
  await page.getByText("only the first 200 of 1,050 instances").waitFor();
  expect(await cellsOf(page, "Versions")).toEqual(["1 200 200 0 0"]);
  await press(page, "Count them all");
  await page.getByText("All instances are counted").waitFor();
  expect(await cellsOf(page, "Versions")).toEqual(["1 1,040 1,040 0 0", "2 10 10 0 0"]);
  await press(page, "Next");
  await rowsOf(page, "Instances").getByText("pool-1050").waitFor();
  expect(await rowsOf(page, "Instances").count()).toBe(50);
  expect(await page.getByRole("button", { name: /^(Drain|Disable|Readmit)/ }).count()).toBe(0);
});
