import { timestampDate } from "@bufbuild/protobuf/wkt";
import { describe, expect, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { connectGithub, openBuilder, SECRET } from "../mcp/session.js";
import { confirm, expectPresentable, hasBrowser, openTab, press, useConsole, WIDTHS } from "./browser.js";

const site = useConsole(WITH_TOKENS);

describe.runIf(hasBrowser).each(WIDTHS)("at %i px", (width) => {
  test("an admin decides what an agent asks for and follows what fires, and a viewer only reads", async () => {
    const admin = await rootOf(site.server);
    const builder = await openBuilder(site.server, admin, "triage");
    await builder.ask("create_schedule", {
      cron: "0 9 1 1 *",
      required_capabilities: ["job:report"],
      input: { to: "<b>all</b>" },
    });
    await builder.call("request_connection", { name: "acme", provider: "GITHUB", reason: "to triage new issues" });
    const post = await connectGithub(site.server, admin, "hub", ["*"]);
    await admin.triggers.createSubscription({
      subscription: { connection: "hub", eventType: "github.issues.opened", requiredCapabilities: ["job:triage"] },
    });
    await post({ action: "opened" });
    const page = await site.open("triggers", {
      width,
      token: (await issue(site.server, admin, { role: Role.ADMIN })).token,
    });

    await press(page, /^Review/);
    expect(await page.locator("dialog li time").count()).toBe(5);
    expect(await page.locator("dialog pre").innerText()).toContain("<b>all</b>");
    expect((await page.locator("dialog h2").boundingBox())?.y).toBeGreaterThan(0);
    await expectPresentable(page, "triggers-approval");
    await press(page, "Approve");
    await page.getByRole("cell", { name: "succeeded" }).waitFor();
    await builder.ask("create_schedule", { cron: "* * * * *", required_capabilities: ["job:report"] });
    await page.reload();
    await press(page, /^Review/);
    await press(page, "Deny");
    await page.getByRole("cell", { name: "denied" }).waitFor();
    await expectPresentable(page, "triggers-approvals");

    await openTab(page, "Connections");
    await press(page, "Supply connection acme");
    await page.getByLabel("Signing secret").fill(SECRET);
    await press(page, "Save");
    const url = await page.locator("dialog pre").innerText();
    const [acme] = (await admin.triggers.listConnections({})).connections;
    expect(acme).toMatchObject({ pending: false, allowedPrincipals: ["agent:triage"] });
    expect(url).toBe(site.server.url + acme?.webhookPath);
    await press(page, "Close");
    await expectPresentable(page, "triggers-connections");

    await openTab(page, "Schedules");
    await press(page, "New schedule");
    await page.getByLabel("Cron").fill("0 8 2 2 *");
    await page.getByLabel("Requirements").fill("report:yearly");
    await expectPresentable(page, "triggers-schedule-dialog");
    await press(page, "Create");
    await press(page, "Pause schedule 0 8 2 2 *");
    await page.getByRole("button", { name: /^Resume/ }).waitFor();
    expect((await admin.triggers.listSchedules({})).schedules).toMatchObject([
      { cron: "0 9 1 1 *", paused: false },
      { cron: "0 8 2 2 *", paused: true },
    ]);
    await expectPresentable(page, "triggers-schedules");

    const viewer = await site.open("triggers/connections", {
      width,
      token: (await issue(site.server, admin, { role: Role.VIEWER })).token,
    });
    for (const name of ["Connections", "Schedules", "Subscriptions", "Deliveries"]) {
      await openTab(viewer, name);
      await viewer.getByRole("table", { name }).waitFor();
      expect(await viewer.locator(".page button").count()).toBe(0);
      if (name === "Subscriptions" || name === "Deliveries") await expectPresentable(viewer, `triggers-${name}`);
    }
    const [delivery] = (await admin.triggers.listDeliveries({})).deliveries;
    expect(await viewer.getByRole("link", { name: /^Task/ }).getAttribute("href")).toBe(
      `#/activity/tasks/${delivery?.taskId}`,
    );
  });
});

test.runIf(hasBrowser)(
  "a schedule takes a workload, a start and an end, and triggers are edited and deleted",
  async () => {
    const admin = await rootOf(site.server);
    const { triggers, catalog } = admin;
    const { workload } = await catalog.createWorkload({ workload: { flow: Flow.JOB, name: "Backup" } });
    await connectGithub(site.server, admin, "hub", ["*"]);
    await triggers.createSubscription({
      subscription: { connection: "hub", eventType: "github.push", requiredCapabilities: ["job:build"] },
    });
    const { token } = await issue(site.server, admin, { role: Role.ADMIN });
    const page = await site.open("triggers/schedules", { width: 1280, token, timezoneId: "Asia/Tokyo" });

    await press(page, "New schedule");
    await page.getByLabel("Cron").fill("0 3 * * *");
    await page.getByLabel("Requirements").fill("job:typed-before-the-pick");
    await page.getByLabel("Workload", { exact: true }).selectOption("Backup (job:backup)");
    await page.getByLabel("Start", { exact: true }).fill("2090-01-01T09:00");
    const end = page.getByLabel("End", { exact: true });
    await end.fill("2089-01-01T09:00");
    await press(page, "Create");
    await page.getByText("is before start_time").waitFor();
    expect(await end.getAttribute("aria-invalid")).toBe("true");
    await end.fill("2091-01-01T09:00");
    await press(page, "Create");
    await page.getByRole("table").getByText("job:backup").waitFor();
    const [made] = (await triggers.listSchedules({})).schedules;
    expect(made).toMatchObject({ workloadId: workload?.workloadId, requiredCapabilities: [] });
    expect([made?.startTime, made?.endTime].map((time) => time && timestampDate(time))).toEqual([
      new Date("2090-01-01T00:00Z"),
      new Date("2091-01-01T00:00Z"),
    ]);
    await confirm(page, "Delete", "schedule 0 3 * * *");
    expect((await triggers.listSchedules({})).schedules).toEqual([]);

    await openTab(page, "Subscriptions");
    await press(page, "Pause subscription to github.push");
    await page.getByRole("button", { name: /^Resume/ }).waitFor();
    await confirm(page, "Delete", "subscription to github.push");
    expect((await triggers.listSubscriptions({})).subscriptions).toEqual([]);

    await openTab(page, "Connections");
    await press(page, "Edit connection hub");
    await page.getByLabel("Allowed principals").fill("agent:builder");
    await press(page, "Save");
    await page.getByRole("cell", { name: "agent:builder" }).waitFor();
    await press(page, "Edit connection hub");
    await page.getByLabel("Allowed principals").fill("");
    await press(page, "Save");
    await page.getByRole("cell", { name: "admins only" }).waitFor();
    await confirm(page, "Delete", "connection hub");
    expect((await triggers.listConnections({})).connections).toEqual([]);
  },
);
