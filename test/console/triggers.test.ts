import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { connectGithub, openBuilder, SECRET } from "../mcp/session.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { expectPresentable, hasBrowser, useBrowser, WIDTHS } from "./browser.js";

const open = useBrowser();
let server: TestServer;
beforeAll(async () => {
  server = await startTestServer(WITH_TOKENS);
});
afterAll(() => server.close());

describe.runIf(hasBrowser).each(WIDTHS)("at %i px", (width) => {
  test("an admin decides what an agent asks for and follows what fires, and a viewer only reads", async () => {
    const admin = await rootOf(server);
    const builder = await openBuilder(server, admin, "triage");
    await builder.ask("create_schedule", {
      cron: "0 9 1 1 *",
      required_capabilities: ["job:report"],
      input: { to: "<b>all</b>" },
    });
    await builder.call("request_connection", { name: "acme", provider: "GITHUB", reason: "to triage new issues" });
    const post = await connectGithub(server, admin, "hub", ["*"]);
    await admin.triggers.createSubscription({
      subscription: { connection: "hub", eventType: "github.issues.opened", requiredCapabilities: ["job:triage"] },
    });
    await post({ action: "opened" });
    const page = await open(server, "triggers", {
      width,
      token: (await issue(server, admin, { role: Role.ADMIN })).token,
    });
    const press = (name: string | RegExp) => page.getByRole("button", { name, exact: true }).click();
    const show = (name: string) => page.getByRole("navigation", { name: "Views" }).getByRole("link", { name }).click();

    await press(/^Review/);
    expect(await page.locator("dialog li time").count()).toBe(5);
    expect(await page.locator("dialog pre").innerText()).toContain("<b>all</b>");
    expect((await page.locator("dialog h2").boundingBox())?.y).toBeGreaterThan(0);
    await expectPresentable(page, "triggers-approval");
    await press("Approve");
    await page.getByRole("cell", { name: "succeeded" }).waitFor();
    await builder.ask("create_schedule", { cron: "* * * * *", required_capabilities: ["job:report"] });
    await page.reload();
    await press(/^Review/);
    await press("Deny");
    await page.getByRole("cell", { name: "denied" }).waitFor();
    await expectPresentable(page, "triggers-approvals");

    await show("Connections");
    await press("Supply connection acme");
    await page.getByLabel("Signing secret").fill(SECRET);
    await press("Save");
    const url = await page.locator("dialog pre").innerText();
    const [acme] = (await admin.triggers.listConnections({})).connections;
    expect(acme).toMatchObject({ pending: false, allowedPrincipals: ["agent:triage"] });
    expect(url).toBe(server.url + acme?.webhookPath);
    await press("Close");
    await expectPresentable(page, "triggers-connections");

    await show("Schedules");
    await press("New schedule");
    await page.getByLabel("Cron").fill("0 8 2 2 *");
    await page.getByLabel("Requirements").fill("report:yearly");
    await press("Create");
    await press("Pause schedule 0 8 2 2 *");
    await page.getByRole("button", { name: /^Resume/ }).waitFor();
    expect((await admin.triggers.listSchedules({})).schedules).toMatchObject([
      { cron: "0 9 1 1 *", paused: false },
      { cron: "0 8 2 2 *", paused: true },
    ]);
    await expectPresentable(page, "triggers-schedules");

    const viewer = await open(server, "triggers/connections", {
      width,
      token: (await issue(server, admin, { role: Role.VIEWER })).token,
    });
    for (const name of ["Connections", "Schedules", "Subscriptions", "Deliveries"]) {
      await viewer.getByRole("navigation", { name: "Views" }).getByRole("link", { name }).click();
      await viewer.getByRole("table", { name }).waitFor();
      expect(await viewer.locator(".page button").count()).toBe(0);
      if (name === "Subscriptions" || name === "Deliveries") await expectPresentable(viewer, `triggers-${name}`);
    }
    const [delivery] = (await admin.triggers.listDeliveries({})).deliveries;
    expect(await viewer.getByRole("link", { name: /^Task/ }).getAttribute("href")).toBe(
      `#/activity/tasks/${delivery?.taskId}`,
    );
  }, 60_000);
});
