import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { openBuilder } from "../mcp/session.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { prefer } from "../support/policy.js";
import { confirm, expectPresentable, hasBrowser, openTab, press, useConsole } from "./browser.js";
import { makeLively, sendWaves } from "./lively-fleet.js";

const site = useConsole(WITH_TOKENS);

const textOf = (page: Page, name: string) => page.getByRole("region", { name }).innerText();

test.runIf(hasBrowser)(
  "the first page shows how to start, then each trouble, and its figures agree with their rows",
  async () => {
    const fleet = fleetOf(await rootOf(site.server));
    const page = await site.open("", {
      width: 1280,
      token: (await issue(site.server, fleet, { role: Role.VIEWER })).token,
    });
    await page.getByRole("heading", { name: "Route your first piece of work" }).waitFor();
    await expectPresentable(page, "overview-start");

    await makeLively(fleet);
    const builder = await openBuilder(site.server, fleet, "triage");
    await builder.ask("create_schedule", { cron: "0 9 1 1 *", required_capabilities: ["job:index"] });
    await builder.call("request_connection", { name: "acme", provider: "GITHUB", reason: "to triage new issues" });
    await page.reload();
    await page.getByRole("heading", { name: "Work is flowing" }).waitFor();
    await page.getByRole("region", { name: "Broken routes" }).getByText("skill:translate").first().waitFor();
    expect(await textOf(page, "Agents in trouble")).toMatch(/github.*1 with a tool down.*search.*1 ejected/s);
    expect(await textOf(page, "Full quotas")).toMatch(/tenants.*2 of 2.*provider.*Room at/s);
    expect(await textOf(page, "Waiting for a person")).toMatch(/1 approval.*1 connection request/s);
    await page.getByText("Show the charts as a table").click();
    await page.getByRole("table", { name: "Work by interval" }).waitFor();
    await expectPresentable(page, "overview");

    for (const [place, name, rows] of [
      ["Failures", "1 failed", 1],
      ["Throughput", "40 granted", 40],
      ["What waits, and why", "2 waiting", 2],
      ["Full quotas", "3 waiting", 3],
    ] as const) {
      await page.getByRole("region", { name: place }).getByRole("link", { name }).click();
      await page.getByRole("heading", { name: "Activity" }).waitFor();
      await expect.poll(() => page.locator("tbody tr").count(), { message: name }).toBe(rows);
      await page.goBack();
    }
  },
);

test.runIf(hasBrowser)(
  "an admin sees a quota's use and a preference's shares, and what a change to either would do",
  async () => {
    const fleet = fleetOf(await rootOf(site.server));
    await makeLively(fleet);
    const page = await site.open("policy", {
      width: 1280,
      token: (await issue(site.server, fleet, { role: Role.ADMIN })).token,
    });
    await page.getByRole("row", { name: /tenants.*2 of 2.*tenant:acme.*3 waiting/ }).waitFor();
    await expectPresentable(page, "policy-quotas");

    await press(page, "New quota");
    await page.getByLabel("Name", { exact: true }).fill("reviews");
    await page.getByLabel("Limit").fill("1.5");
    await page.getByRole("dialog").getByLabel("Capabilities").fill("skill:review");
    await press(page, "Save");
    await page.locator(".field", { hasText: "Limit" }).getByText("give a whole number").waitFor();
    await page.getByLabel("Limit").fill("3");
    await page.getByRole("list", { name: "Would be held back" }).getByText("skill:review").first().waitFor();
    await expectPresentable(page, "policy-quota-dialog");
    await press(page, "Save");
    await page.getByRole("row", { name: /reviews.*4 of 3/ }).waitFor();
    await confirm(page, "Delete", "quota reviews");

    await openTab(page, "Preferences");
    await page.getByRole("row", { name: /version 2.* 10% intended.*actual.*From 20 grants/ }).waitFor();
    await expectPresentable(page, "policy-preferences");
    await press(page, "Edit preference canary");
    await page.getByRole("group", { name: "target 2 of tier 1" }).getByLabel("Weight").fill("9");
    await page.getByRole("list", { name: "Would go elsewhere" }).getByText("50%").first().waitFor();
    await press(page, "Add a tier");
    await page.getByRole("group", { name: "target 1 of tier 2" }).getByLabel("Group").fill("reviewer");
    await prefer(fleet, [{ targets: [{ version: "1.*" }] }], { name: "canary", capabilities: ["skill:write"] });
    await page.getByLabel(/^Mine: any group, version 1.*then reviewer/).check();
    await expectPresentable(page, "policy-preference-dialog");
    await press(page, "Merge my edit");
    await press(page, "Save");
    await page.getByRole("row", { name: /50% intended.*Tier 2.*No recent grants/ }).waitFor();
  },
);

// `npm run picture` renews the README's.
if (process.env.PICTURE)
  test("a picture of five lively minutes", { timeout: 480_000 }, async () => {
    const fleet = fleetOf(await freshNamespace(site.server, { token: ADMIN_TOKEN, namespace: "newsroom" }));
    await makeLively(fleet);
    const builder = await openBuilder(site.server, fleet, "editor");
    await builder.ask("create_schedule", { cron: "0 9 * * 1", required_capabilities: ["skill:write"] });
    await builder.call("request_connection", { name: "github", provider: "GITHUB", reason: "to triage new issues" });
    const schedule = { name: "digest", cron: "* * * * *", requiredCapabilities: ["skill:review"] };
    await fleet.triggers.createSchedule({ schedule });
    await sendWaves(fleet, 310);
    const page = await site.open("overview?window=5m", { width: 1360, token: ADMIN_TOKEN, namespace: "newsroom" });
    await page.getByRole("link", { name: "digest" }).waitFor();
    await page.setViewportSize({ width: 1360, height: Number(await page.evaluate("document.body.scrollHeight")) });
    await page.screenshot({ path: process.env.PICTURE });
  });
