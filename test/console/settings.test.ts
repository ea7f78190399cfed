import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { Page } from "playwright-core";
import { describe, expect, onTestFinished, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { connect } from "../support/clients.js";
import { startTestServer } from "../support/server.js";
import {
  confirm,
  expectPresentable,
  hasBrowser,
  loseAnswers,
  openTab,
  press,
  rowsOf,
  slowAnswers,
  tokenFor,
  useConsole,
} from "./browser.js";

const site = useConsole(WITH_TOKENS);
const GUESTS = { name: "guests", effect: Effect.DENY, principals: ["guest:*"], capabilities: ["*"], groups: ["*"] };

const box = (page: Page, name: string) => page.getByRole("textbox", { name, exact: true });
const seen = (page: Page, text: string) => page.getByText(text).first().waitFor();
const closed = (page: Page) => page.getByRole("dialog").waitFor({ state: "detached" });
const focusOf = (page: Page) => page.evaluate("document.activeElement.labels?.[0]?.textContent");

async function fill(page: Page, texts: Record<string, string>): Promise<void> {
  for (const [name, text] of Object.entries(texts)) await box(page, name).fill(text);
}
async function save(page: Page, label = "Save"): Promise<void> {
  await press(page, label);
  await closed(page);
}

describe.runIf(hasBrowser)("the form", () => {
  test("of two admins who edit one thing, neither erases the other's change or brings it back unasked", async () => {
    const root = await rootOf(site.server);
    await root.policy.putRule({ rule: GUESTS });
    await root.catalog.putWorkflow({ workflow: { name: "release", lockedAgent: "a" } });
    const [first, second] = await Promise.all([
      site.openAs(root, Role.ADMIN, "settings/rules?edit=guests", { principal: "user:first" }),
      site.openAs(root, Role.ADMIN, "settings/rules?edit=guests", { principal: "user:second" }),
    ]);
    await fill(first, { Principals: "guest:*, intern:*" });
    await fill(second, { Principals: "guest:*\ntemp:*", Groups: "prod-*" });
    await save(first);
    expect(await second.getByRole("list", { name: "Their changes" }).innerText()).toMatch(
      /Principals: added\s+intern:\*/,
    );
    expect(await second.getByRole("button", { name: "Save" }).isDisabled()).toBe(true);
    await press(second, "Merge my edit");
    await save(second);
    expect((await root.policy.getRule({ ruleName: "guests" })).rule).toMatchObject({
      principals: ["guest:*", "intern:*", "temp:*"],
      groups: ["prod-*"],
    });

    const lock = (lockedAgent: string) => root.catalog.putWorkflow({ workflow: { name: "release", lockedAgent } });
    await openTab(first, "Workflows");
    await press(first, "Edit workflow release");
    await box(first, "Locked agent").waitFor();
    await lock("followed");
    await expect.poll(() => box(first, "Locked agent").inputValue(), { timeout: 20_000 }).toBe("followed");
    await fill(first, { "Locked agent": "mine" });
    await lock("theirs");
    expect(await first.getByRole("button", { name: "Merge my edit" }).isDisabled()).toBe(true);
    await expectPresentable(first, "form-conflict");
    await first.getByRole("radio", { name: "Mine: mine" }).check();
    await press(first, "Merge my edit");
    await root.catalog.deleteWorkflow({ workflowName: "release" });
    await seen(first, "Someone else deleted this workflow");
    expect(await first.getByRole("button", { name: "Save" }).isDisabled()).toBe(true);
    await press(first, "Make it anew");
    await save(first);
    expect((await root.catalog.listWorkflows({})).workflows).toMatchObject([{ lockedAgent: "mine" }]);
  });

  test("errors are at their field in plain words, and a draft outlasts leaving and a token that ended", async () => {
    const root = await rootOf(site.server);
    await root.policy.putRule({ rule: GUESTS });
    const { token, tokenId } = await root.tokens.createToken({ role: Role.ADMIN, principal: "user:admin" });
    const page = await site.open("settings/rules?new&new.groups=prod-*", { token });
    await box(page, "Name").waitFor();
    expect(await focusOf(page)).toBe("Name");
    await fill(page, { Name: "   ", Principals: `a, ${"b".repeat(300)}`, Capabilities: "job:*" });
    await press(page, "Save");
    await seen(page, "Nothing was done. Check Name.");
    await fill(page, { Name: "guests" });
    await press(page, "Save");
    await seen(page, "Nothing was done. Check Principals.");
    expect(await page.locator(".error").innerText()).toMatch(/^Entry 2 /);
    await expect.poll(() => focusOf(page)).toBe("Principals");
    await expectPresentable(page, "form-error");
    await fill(page, { Principals: "a, b" });
    await press(page, "Save");
    await seen(page, "This rule exists already");
    await fill(page, { Name: "pair" });

    const address = page.url();
    await page.goto(address.replace(/rules\?.*/, "executors"));
    await closed(page);
    await page.goto(address);
    await seen(page, "This is your unsaved draft");
    await root.tokens.revokeToken({ tokenId });
    await page.getByLabel("Token", { exact: true }).fill(await tokenFor(root, Role.ADMIN));
    await page.keyboard.press("Enter");
    await save(page);
    expect((await root.policy.listRules({})).rules).toMatchObject([
      { name: "allow-all" },
      GUESTS,
      { name: "pair", principals: ["a", "b"], groups: ["prod-*"] },
    ]);
    expect(await page.evaluate("Object.keys(sessionStorage).filter((key) => key.includes('draft'))")).toEqual([]);
  });

  test("Cancel never hides a save, and a save whose answer was lost is the same save", async () => {
    const root = await rootOf(site.server);
    const page = await site.openAs(root, Role.ADMIN, "settings/executors?new");
    await fill(page, { Name: "dropped" });
    await seen(page, "No known work would lose its route");
    const check = await slowAnswers(page, "PreviewChange");
    await press(page, "Save");
    await check.arrived;
    await press(page, "Cancel");
    await closed(page);
    await press(page, "New executor");
    check.release();

    await fill(page, { Name: "Lab", Credentials: "GitHub, npm" });
    const put = await slowAnswers(page, "PutExecutor");
    await press(page, "Save");
    await put.arrived;
    for (const _ of [1, 2]) await page.keyboard.press("Escape");
    expect(await page.getByRole("button", { name: "Cancel" }).isDisabled()).toBe(true);
    put.release();
    await closed(page);

    await press(page, "Edit executor lab");
    await fill(page, { Credentials: "Slack" });
    await loseAnswers(page, "PutExecutor", 4);
    await press(page, "Save");
    await seen(page, "may or may not be done");
    expect(await page.getByText("Someone else").count()).toBe(0);
    await save(page);
    expect((await root.catalog.listExecutors({})).executors).toMatchObject([{ name: "lab", credentials: ["slack"] }]);
    await loseAnswers(page, "DeleteExecutor");
    await confirm(page, "Delete", "executor lab");

    await openTab(page, "Tokens");
    await press(page, "New token");
    await fill(page, { Principal: "app:billing" });
    await loseAnswers(page, "CreateToken", 3);
    await press(page, "Create");
    const token = await page.getByText(/^cpr_/).innerText();
    const { tokenId } = await connect(site.server, { token }).tokens.getCaller({});
    const { tokens } = await root.tokens.listTokens({ query: "app:billing" });
    expect(tokens.filter(({ revokeTime }) => !revokeTime)).toMatchObject([{ tokenId }]);
    await press(page, "Close");
    expect((await page.content()) + (await page.evaluate("JSON.stringify(sessionStorage)"))).not.toContain(token);
  });

  test("a change shows all that it would lose, and is checked again before it is made", async () => {
    const root = await rootOf(site.server);
    await root.put("worker", ["action:*"], { acceptsTasks: true });
    await root.admin.applyFleet({
      workloads: Array.from({ length: 205 }, (_, at) => ({ name: `job ${at}`, flow: Flow.ACTION })),
    });
    const { leaseId } = await root.grant("action:work");
    const page = await site.openAs(root, Role.ADMIN, "settings/rules");
    const first = await slowAnswers(page, "PreviewChange");
    await press(page, "Delete rule allow-all");
    await first.arrived;
    await page.getByRole("button", { name: "Delete", exact: true }).click({ force: true });
    first.release();
    await seen(page, leaseId);
    await expectPresentable(page, "form-preview");
    for (const _ of [1, 2]) await press(page, "Show more");
    const lost = page.getByRole("list", { name: "Would lose its route" }).getByRole("listitem");
    await expect.poll(() => lost.count(), { timeout: 20_000 }).toBeGreaterThanOrEqual(205);
    await press(page, "Cancel");

    await root.policy.putRule({ rule: { ...GUESTS, name: "spare", effect: Effect.ALLOW, principals: ["*"] } });
    await press(page, "Delete rule allow-all");
    await seen(page, "No known work would lose its route");
    // The spare goes after the button is pressed, so that only the last check can know.
    await page.route("**/PreviewChange", async (route) => {
      if (route.request().postDataJSON().pageSize === 1) await root.policy.deleteRule({ ruleName: "spare" });
      await route.continue();
    });
    await press(page, "Delete");
    await seen(page, "its effects have changed");
    await lost.first().waitFor();
    expect((await root.policy.listRules({})).rules).toMatchObject([{ name: "allow-all" }]);

    // However often the check fails, only the button that says so goes on without it.
    await page.route("**/PreviewChange", (route) => route.abort());
    for (const _ of [1, 2]) {
      await Promise.all([page.waitForEvent("requestfailed"), press(page, "Delete")]);
      await seen(page, "its effects could not be checked");
    }
    expect((await root.policy.listRules({})).rules).toHaveLength(1);
    await expectPresentable(page, "form-unchecked");
    await press(page, "Delete without checking");
    await seen(page, "No rules");
  });
});

describe.runIf(hasBrowser)("Settings", () => {
  test("an admin keeps bindings and is warned of revoking their own token, and a viewer only reads", async () => {
    const root = await rootOf(site.server);
    const addresses = ["https://example.com/keys", "javascript:alert(1)", "lab.example/settings"];
    await root.admin.applyFleet({
      executors: addresses.map((settingsUrl, at) => ({ name: `place-${at}`, settingsUrl })),
      workflows: [{ name: "release", lockedAgent: "reviewer" }],
    });
    const { token, tokenId } = await root.tokens.createToken({ role: Role.ADMIN, principal: "user:admin" });
    const page = await site.open("settings/bindings?new", { token });
    await fill(page, {
      Name: "staff",
      Issuer: "https://login.example.com",
      Claims: "groups",
      Principal: "user:{sub}",
      "Most leases at once": "1234567890123456789",
    });
    await press(page, "Save");
    await seen(page, "Check Claims, Most leases at once.");
    await fill(page, { Claims: "groups=cn=Staff,ou=People\nhd=example.com", "Most leases at once": "5" });
    await seen(page, "Authority that would be gained");
    await expectPresentable(page, "settings-binding-dialog");
    await save(page);
    await press(page, "Edit binding staff");
    await fill(page, { Description: "Everyone on the staff" });
    await save(page);
    expect((await root.tokens.listBindings({})).bindings).toMatchObject([
      {
        claims: { groups: "cn=Staff,ou=People", hd: "example.com" },
        maxLeases: 5,
        description: "Everyone on the staff",
      },
    ]);
    await expectPresentable(page, "settings-bindings");

    const viewer = await site.openAs(root, Role.VIEWER, "settings");
    for (const name of ["Rules", "Bindings", "Workflows", "Executors"]) {
      await openTab(viewer, name);
      await rowsOf(viewer, name).first().waitFor();
      expect(await viewer.getByRole("button", { name: /^(New|Edit|Delete) / }).count()).toBe(0);
    }
    expect(await viewer.getByRole("table").getByRole("link").allInnerTexts()).toEqual([addresses[0]]);
    expect(await viewer.getByRole("link", { name: "Tokens" }).count()).toBe(0);
    await expectPresentable(viewer, "settings-executors");

    await openTab(page, "Tokens");
    await seen(page, tokenId);
    await expectPresentable(page, "settings-tokens");
    await press(page, "Revoke token of user:admin");
    await seen(page, "You are signed in with this token");
    await press(page, "Revoke");
    await page.getByLabel("Token", { exact: true }).waitFor();
    expect((await root.tokens.getToken({ tokenId })).token?.revokeTime).toBeDefined();
  });

  test("an admin with limits is told to give a new admin no more, and can", async () => {
    const root = await rootOf(site.server);
    const expireTime = timestampFromMs(Date.now() + 3_600_000);
    const { token } = await root.tokens.createToken({ role: Role.ADMIN, maxLeases: 5, expireTime });
    const page = await site.open("settings/tokens?new&new.role=ADMIN&new.days=set", { token, timezoneId: "UTC" });
    await fill(page, {
      Principal: "user:new",
      "Expires at": new Date(Date.now() + 1_800_000).toISOString().slice(0, 16),
    });
    await press(page, "Create");
    await seen(page, "Check Most leases at once.");
    await fill(page, { "Most leases at once": "5" });
    await press(page, "Create");
    await page.getByText(/^cpr_/).waitFor();
    expect((await root.tokens.listTokens({ query: "user:new" })).tokens).toMatchObject([
      { role: Role.ADMIN, maxLeases: 5 },
    ]);
  });

  test("Tokens says so when the server checks none", async () => {
    const server = await startTestServer();
    const page = await site.open("settings/tokens", { server });
    onTestFinished(() => server.close());
    expect(await page.getByText("This server checks no tokens").innerText()).toContain("--auth token");
  });
});
