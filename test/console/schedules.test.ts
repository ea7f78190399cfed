import { fromJson } from "@bufbuild/protobuf";
import { timestampDate, timestampFromMs, ValueSchema } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import type { Locator } from "playwright-core";
import { describe, expect, onTestFinished, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { connectGithub } from "../mcp/session.js";
import { freshNamespace } from "../support/clients.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer } from "../support/server.js";
import { fire } from "../triggers/firings.js";
import { confirm, expectPresentable, hasBrowser, press, rowsOf, slowAnswers, useConsole } from "./browser.js";

const site = useConsole(WITH_TOKENS);
const YEARLY = { cron: "0 9 1 1 *", requiredCapabilities: ["job:report"] };

const timesIn = (place: Locator) =>
  place.locator("time").evaluateAll((all) => all.map((time) => time.getAttribute("datetime")));

describe.runIf(hasBrowser)("the console's triggers", () => {
  test("a new schedule's runs are previewed as they will be, in its own zone", async () => {
    const admin = await rootOf(site.server);
    const { triggers, catalog } = admin;
    const { workload } = await catalog.createWorkload({ workload: { flow: Flow.JOB, name: "Backup" } });
    const page = await site.openAs(admin, Role.ADMIN, "triggers/schedules", { timezoneId: "Asia/Tokyo" });
    const dialog = page.locator("dialog");

    await press(page, "New schedule");
    await page.getByLabel("Cron").fill("0 3 * * *");
    await page.getByLabel("Time zone").fill("America/New_York");
    await page.getByLabel("Requirements").fill("job:typed-before-the-pick");
    await page.getByLabel("Workload", { exact: true }).selectOption("Backup (job:backup)");
    await page.getByLabel("Start", { exact: true }).fill("2090-01-01T09:00");
    const end = page.getByLabel("End", { exact: true });
    await end.fill("2089-01-01T09:00");
    await dialog.getByText("End time is before start time").first().waitFor();
    await press(page, "Create");
    await end.and(page.locator('[aria-invalid="true"]')).waitFor();
    await end.fill("2091-01-01T09:00");
    await dialog.getByText("Jan 1, 2090, 03:00 EST").waitFor();
    const previewed = await timesIn(dialog);
    await expectPresentable(page, "schedule-form");
    await press(page, "Create");
    await rowsOf(page, "Schedules").getByText("Jan 3, 2090, 03:00 EST").waitFor();

    const [made] = (await triggers.listSchedules({})).schedules;
    expect(made).toMatchObject({ workloadId: workload?.workloadId, requiredCapabilities: [], namespaceOwned: false });
    expect(previewed).toEqual(made?.nextTimes.map((time) => timestampDate(time).toISOString()));
    expect([made?.startTime, made?.endTime].map((time) => time && timestampDate(time))).toEqual([
      new Date("2090-01-01T00:00Z"),
      new Date("2091-01-01T00:00Z"),
    ]);
    await expect(triggers.dryRunSchedule({})).rejects.toMatchObject({ code: Code.InvalidArgument });
    await confirm(page, "Delete", "schedule 0 3 * * *");
    expect((await triggers.listSchedules({})).schedules).toEqual([]);
  });

  test("no pause is dropped or undone, and an edit keeps what its form does not show", async () => {
    const admin = await rootOf(site.server);
    const { triggers } = admin;
    const terms = {
      timeout: { seconds: 7200n },
      maxAttempts: 3,
      labels: { team: "shop" },
      input: { to: "<b>all</b>" },
    };
    await triggers.createSchedule({ schedule: { ...YEARLY, ...terms, endTime: timestampFromMs(4e12 + 123) } });
    await admin.admin.applyFleet({
      schedules: [
        { name: "filed", ...YEARLY },
        { name: "over", ...YEARLY, endTime: timestampFromMs(1e12) },
      ],
    });
    const listed = async () => (await triggers.listSchedules({})).schedules;
    const page = await site.openAs(admin, Role.ADMIN, "triggers/schedules");
    const rows = rowsOf(page, "Schedules");
    const over = rows.filter({ hasText: "over" });
    await over.getByText("ended").waitFor();
    expect(await over.getByRole("button").allInnerTexts()).toEqual(["Edit", "Delete"]);
    expect(await rows.filter({ hasText: "fleet file" }).count()).toBe(2);

    const slow = await slowAnswers(page, "SetScheduleState");
    await page.getByRole("button", { name: "Pause schedule 0 9 1 1 *" }).dblclick();
    await press(page, "Pause schedule filed");
    slow.release();
    const resumes = page.getByRole("button", { name: /^Resume/, disabled: false });
    await resumes.nth(1).waitFor();
    // The second half of a double click, which came after the answer.
    await resumes.first().dispatchEvent("click", { detail: 2 });
    await expectPresentable(page, "schedules");
    const [before, filed] = await listed();
    expect([before?.paused, filed?.paused]).toEqual([true, true]);

    await press(page, "Edit schedule 0 9 1 1 *");
    await page.getByLabel("Cron").fill("0 8 2 2 *");
    await page.getByText("No known work would lose its route.").waitFor();
    await press(page, "Save");
    await page.getByRole("link", { name: "0 8 2 2 *" }).click();
    expect((await listed())[0]).toEqual({
      ...before,
      cron: "0 8 2 2 *",
      namespaceOwned: true,
      etag: expect.any(String),
    });
    expect(await page.locator("dialog").innerText()).toMatch(/Oct 2, 2096.*<b>all<\/b>.*Timeout\s+2h.*team=shop/s);
    await expectPresentable(page, "schedule-details");
  });

  test.runIf(requiresPostgres())("a schedule whose firing was unroutable is not green", async () => {
    const server = await startTestServer({ database: "postgres" });
    onTestFinished(() => server.close());
    const clients = await freshNamespace(server);
    const { schedule } = await clients.triggers.createSchedule({ schedule: YEARLY });
    await fire(server, clients, schedule?.scheduleId);
    const page = await site.open("triggers/schedules", { server, namespace: clients.namespace });
    const row = rowsOf(page, "Schedules");
    await row.locator(".badge.bad", { hasText: "failing" }).waitFor();
    expect(await row.locator(".badge.good").count()).toBe(0);
    expect(await row.getByRole("link", { name: "Deliveries" }).getAttribute("href")).toContain(
      `triggerId=${schedule?.scheduleId}`,
    );
    await expectPresentable(page, "schedule-failing");
  });

  test("a subscription is read back, paused and deleted, and a viewer only reads", async () => {
    const admin = await rootOf(site.server);
    await connectGithub(site.server, admin, "hub", ["*"]);
    await admin.triggers.createSubscription({
      subscription: {
        connection: "hub",
        eventType: "github.push",
        requiredCapabilities: ["job:build"],
        filter: { "/ref": "refs/heads/main" },
        inputMapping: {
          ref: { source: { case: "pointer", value: "/ref" } },
          team: { source: { case: "literal", value: fromJson(ValueSchema, "finance") } },
        },
      },
    });
    const viewer = await site.openAs(admin, Role.VIEWER, "triggers/subscriptions");
    await viewer.getByRole("link", { name: "github.push" }).click();
    expect(await viewer.locator("dialog pre").innerText()).toBe("ref from /ref\nteam is fixed, and only admins see it");
    expect(await rowsOf(viewer, "Subscriptions").locator("button").count()).toBe(0);

    const page = await site.openAs(admin, Role.ADMIN, "triggers/subscriptions");
    await press(page, "Pause subscription to github.push");
    await page.getByRole("button", { name: /^Resume/ }).waitFor();
    await expectPresentable(page, "subscriptions");
    await press(page, "Delete subscription to github.push");
    expect(await page.locator("dialog").innerText()).toMatch(/\/ref = refs\/heads\/main.*team is "finance"/s);
    await expectPresentable(page, "subscription-deletion");
    await press(page, "Delete");
    await page.getByText("No subscriptions yet").waitFor();
    expect((await admin.triggers.listSubscriptions({})).subscriptions).toEqual([]);
  });
});
