import { expect, test } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { approve, connectGithub, openBuilder, SECRET } from "../mcp/session.js";
import { query } from "../support/postgres.js";
import { runCli } from "../support/process.js";
import { requiresPostgres } from "../support/requires.js";
import {
  confirm,
  expectPresentable,
  hasBrowser,
  loseAnswers,
  openTab,
  press,
  rowsOf,
  tokenFor,
  useConsole,
} from "./browser.js";

const site = useConsole(WITH_TOKENS);

test.runIf(hasBrowser && requiresPostgres())(
  "an approval is decided once, and its dialog follows another admin and the clock",
  async () => {
    const admin = await rootOf(site.server);
    const builder = await openBuilder(site.server, admin, "triage");
    const ask = (cron) =>
      builder.ask("create_schedule", { cron, required_capabilities: ["job:report"], input: { to: "<b>all</b>" } });
    await ask("0 9 1 1 *");
    const page = await site.openAs(admin, Role.ADMIN, "triggers/approvals?state=PENDING");
    const dialog = page.getByRole("dialog");
    const review = async (asked) => {
      await page.evaluate(`location.hash += "&edit=${asked.approval_id}"`);
      await dialog.getByRole("button", { name: "Approve" }).waitFor();
    };

    await page.getByRole("link", { name: "Approvals 1 waiting" }).waitFor();
    await press(page, /^Review/);
    expect(await dialog.locator("pre").innerText()).toContain("<b>all</b>");
    expect(await dialog.locator("li time").count()).toBe(5);
    // Its only field is below the fold.
    expect(await page.locator(":focus").innerText()).toBe("Close");
    await expectPresentable(page, "triggers-approval");
    await loseAnswers(page, "DecideApproval");
    await press(page, "Approve");
    await dialog.waitFor({ state: "detached" });
    expect((await admin.triggers.listSchedules({})).schedules).toHaveLength(1);

    await review(await ask("0 9 2 1 *"));
    await press(page, "Deny");
    await dialog.waitFor({ state: "detached" });

    const raced = await ask("0 9 3 1 *");
    await review(raced);
    const { decider } = await approve(admin, raced);
    await dialog.getByText(`${decider} approved it.`).waitFor();
    expect(await dialog.getByRole("button").allInnerTexts()).toEqual(["Close"]);
    await press(page, "Close");
    await dialog.waitFor({ state: "detached" });

    const late = await ask("0 9 4 1 *");
    await review(late);
    await query(site.server.databaseUrl, "update approval set end_time = now() where id = $1", [late.approval_id]);
    await dialog.getByText("It ran out before anyone decided").waitFor();
    await press(page, "Close");
    await page.getByLabel("State").selectOption("any");
    await expect
      .poll(() => rowsOf(page, "Approvals").locator(".badge").allInnerTexts(), { timeout: 10_000 })
      .toEqual(["expired", "succeeded", "denied", "succeeded"]);
    await expectPresentable(page, "triggers-approvals");
  },
);

test.runIf(hasBrowser)("a connection request shows everywhere, and a secret is supplied and replaced", async () => {
  const admin = await rootOf(site.server);
  const { triggers } = admin;
  const stored = async (connectionName) => (await triggers.getConnection({ connectionName })).connection;
  await connectGithub(site.server, admin, "hub", ["*"]);
  const { subscription } = await triggers.createSubscription({
    subscription: { name: "builds", connection: "hub", eventType: "github.push", requiredCapabilities: ["job:build"] },
  });
  const builder = await openBuilder(site.server, admin, "triage");
  const page = await site.openAs(admin, Role.ADMIN, "overview");
  await builder.call("request_connection", { name: "acme", provider: "GITHUB", reason: "to triage new issues" });
  await page.getByRole("link", { name: "Triggers 1 waiting" }).waitFor();
  await page.getByRole("link", { name: /connection request/ }).click();
  await page.getByRole("link", { name: "Connections 1 waiting" }).waitFor();
  await rowsOf(page, "Connections").first().waitFor();
  expect(await rowsOf(page, "Connections").locator("strong").allInnerTexts()).toEqual(["acme"]);
  const env = { CAPROUTE_SERVER: site.server.url, CAPROUTE_TOKEN: await tokenFor(admin, Role.VIEWER) };
  const { stdout } = await runCli(["connections", "--pending", "--json"], { env });
  expect(JSON.parse(stdout).connections).toMatchObject([{ name: "acme" }]);
  await press(page, "Clear filters");

  const dialog = page.getByRole("dialog");
  const save = async () => {
    await dialog.locator('[aria-busy="false"]').waitFor();
    await press(page, "Save");
  };
  await press(page, "Edit connection hub");
  await page.getByLabel("New signing secret").fill("the-next-secret");
  await page.getByLabel("Overlap", { exact: true }).fill("2h");
  await triggers.updateConnection({ connection: { name: "hub", secret: "another-admin's-secret" } });
  await dialog.getByText("They may have set a secret").waitFor();
  expect(await dialog.innerText()).not.toContain((await stored("hub")).etag);
  await expectPresentable(page, "triggers-connection");
  expect(await page.evaluate("JSON.stringify([sessionStorage, localStorage])")).not.toContain("the-next-secret");
  await press(page, "Merge my edit");
  await save();
  await press(page, "Close");
  await page.getByText("The old secret is good until").waitFor();
  await expectPresentable(page, "triggers-connections");
  await confirm(page, "End overlap", "of connection hub");

  await press(page, "Supply connection acme");
  await page.getByLabel("Signing secret").fill(SECRET);
  await save();
  const url = await dialog.locator("pre").innerText();
  const acme = await stored("acme");
  expect(acme).toMatchObject({ pending: false, provider: Provider.GITHUB, allowedPrincipals: ["agent:triage"] });
  expect(url).toBe(site.server.url + acme.webhookPath);
  await press(page, "Close");
  await page.getByRole("link", { name: "Triggers", exact: true }).waitFor();

  await press(page, "Edit connection hub");
  await page.getByLabel("Allowed principals").fill("");
  await save();
  await page.getByRole("cell", { name: "admins only" }).waitFor();
  await press(page, "Delete connection hub");
  await dialog.getByText("has 1 subscription, such as builds").waitFor();
  await triggers.deleteSubscription({ subscriptionId: subscription.subscriptionId });
  await dialog.getByText("No known work would lose its route").waitFor();
  await press(page, "Delete");
  await page.getByRole("button", { name: "Delete connection hub" }).waitFor({ state: "detached" });

  await press(page, "New connection");
  await page.getByLabel("Name", { exact: true }).fill("lab");
  await page.getByLabel("Signing secret").fill(SECRET);
  await save();
  await page.getByRole("heading", { name: "Webhook URL of lab" }).waitFor();
  expect((await triggers.listConnections({})).connections).toMatchObject([{ name: "acme" }, { name: "lab" }]);
});

test.runIf(hasBrowser)("a firing that came to nothing is a failure of its trigger, and can be run again", async () => {
  const admin = await rootOf(site.server);
  const { triggers } = admin;
  const post = await connectGithub(site.server, admin, "hub", ["*"]);
  const allow = (pattern) => triggers.updateConnection({ connection: { name: "hub", allowedPrincipals: [pattern] } });
  const fields = { connection: "hub", eventType: "github.issues.opened", requiredCapabilities: ["job:triage"] };
  await triggers.createSubscription({ subscription: { ...fields, name: "triage" } });
  await triggers.createSubscription({ subscription: { ...fields, name: "shut-out", principal: "team:a" } });
  await allow("nobody");
  await expect(post({ action: "opened" })).rejects.toThrow("503");
  const [{ taskId, deliveryId, eventId }] = (await triggers.listDeliveries({ triggerId: "triage" })).deliveries;

  const viewer = await site.openAs(admin, Role.VIEWER, `triggers/deliveries?deliveryId=${deliveryId}`);
  await viewer.getByRole("link", { name: "Subscription triage" }).waitFor();
  expect(await rowsOf(viewer, "Deliveries").locator(".badge.bad").allInnerTexts()).toEqual(["task unroutable"]);
  expect(await viewer.getByRole("link", { name: "Task", exact: true }).getAttribute("href")).toContain(
    `/tasks/${taskId}`,
  );
  await openTab(viewer, "Subscriptions");
  const failing = rowsOf(viewer, "Subscriptions").filter({ hasText: "failing" });
  expect(await failing.getByRole("link", { name: "See the task" }).getAttribute("href")).toContain(taskId);
  await expectPresentable(viewer, "subscriptions-failing");
  for (const name of ["Connections", "Deliveries"]) {
    await openTab(viewer, name);
    await rowsOf(viewer, name).first().waitFor();
    expect(await viewer.locator(".card button").count()).toBe(0);
  }
  const { subscription } = await triggers.getSubscription({ subscriptionId: "triage" });
  await viewer.evaluate(`location.hash = "#/search?q=${subscription.subscriptionId}&ns=${admin.namespace}"`);
  expect(await rowsOf(viewer, "Exact matches").locator(".badge.bad").innerText()).toBe("failing");

  const page = await site.openAs(admin, Role.ADMIN, `triggers/deliveries?eventId=${eventId}`);
  const rows = rowsOf(page, "Deliveries");
  await page.getByRole("link", { name: "Subscription shut-out" }).waitFor();
  expect([await rows.count(), await rows.getByRole("button").count()]).toEqual([2, 1]);
  await expectPresentable(page, "triggers-deliveries");
  await page.getByLabel("Outcome").selectOption("FAILED");
  await expect.poll(() => rows.count(), { timeout: 10_000 }).toBe(1);
  await allow("team:*");
  await press(page, /^Rerun delivery/);
  await press(page, "Rerun");
  await page.getByText("Nothing matches these filters").waitFor();
  expect((await triggers.listDeliveries({ triggerId: "shut-out" })).deliveries[0].taskId).toMatch(/./);
});
