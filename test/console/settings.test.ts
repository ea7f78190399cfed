import { describe, expect, test } from "vitest";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, WITH_TOKENS } from "../authority/tokens-support.js";
import { connect, freshNamespace } from "../support/clients.js";
import { confirm, expectPresentable, hasBrowser, openTab, press, useConsole, WIDTHS } from "./browser.js";

const site = useConsole(WITH_TOKENS);

describe.runIf(hasBrowser).each(WIDTHS)("at %i px", (width) => {
  test("an admin keeps rules, executors and tokens, and a viewer only reads", async () => {
    const { namespace, policy, catalog } = await freshNamespace(site.server, { token: ADMIN_TOKEN });
    await catalog.putExecutor({ executor: { name: "cloud", remote: true, settingsUrl: "https://example.com/keys" } });
    await catalog.putExecutor({ executor: { name: "long".repeat(20), settingsUrl: "javascript:alert(1)" } });
    await catalog.putWorkflow({ workflow: { name: "release", lockedAgent: "reviewer" } });
    const page = await site.open("settings/executors?edit=Cloud", { width, namespace, token: ADMIN_TOKEN });
    const fill = (name: string, text: string) => page.getByRole("textbox", { name, exact: true }).fill(text);

    await fill("Credentials", "github");
    await press(page, "Save");
    await page.getByRole("cell", { name: "github" }).waitFor();
    await page.getByText("javascript:alert(1)").waitFor();
    expect(await page.getByRole("table").getByRole("link").allInnerTexts()).toEqual(["https://example.com/keys"]);
    await expectPresentable(page, "settings-executors");

    await page.getByRole("link", { name: "Rules" }).click();
    for (const effect of ["Deny", "Allow"]) {
      await press(page, "New rule");
      await page.getByRole("combobox", { name: "Effect" }).selectOption({ label: effect });
      for (const [name, text] of Object.entries({
        Name: "guests",
        Principals: "guest:*",
        Capabilities: "action:Send*mail\ntool:*",
        Groups: "*",
      }))
        await fill(name, text);
      await press(page, "Save");
      await page.getByRole("cell", { name: "guest:*" }).waitFor();
    }
    await page.getByText('The name "guests" is taken').waitFor();
    await expectPresentable(page, "settings-rule-dialog");
    await press(page, "Cancel");
    const { rules } = await policy.listRules({ query: "guests" });
    expect(rules).toMatchObject([{ effect: Effect.DENY, capabilities: { length: 2 } }]);
    await expectPresentable(page, "settings-rules");

    await page.getByRole("link", { name: "Tokens" }).click();
    await press(page, "New token");
    await page.getByRole("combobox", { name: "Role" }).selectOption(String(Role.VIEWER));
    await fill("Principal", "team:audit");
    await press(page, "Create");
    const token = await page.getByText(/^cpr_/).innerText();
    await press(page, "Close");
    await page.getByRole("cell", { name: "active" }).waitFor();
    expect(await page.content()).not.toContain(token);
    await expectPresentable(page, "settings-tokens");

    const viewer = await site.open("settings", { width, token });
    for (const name of ["Rules", "Executors", "Workflows"]) {
      await viewer.getByRole("link", { name }).click();
      await viewer.getByRole("table", { name }).waitFor();
      expect(await viewer.locator(".page button").count()).toBe(0);
    }
    expect(await viewer.getByRole("link", { name: "Tokens" }).count()).toBe(0);
    await expectPresentable(viewer, "settings-workflows");

    await press(page, "Revoke token of team:audit");
    await press(page, "Revoke");
    await page.getByRole("cell", { name: "revoked" }).waitFor();
    await expect(connect(site.server, { token }).tokens.getCaller({})).rejects.toThrow("unauthenticated");
  });
});

test.runIf(hasBrowser)("rules, executors and workflows are edited and deleted, and adding replaces none", async () => {
  const { namespace, admin, policy, catalog } = await freshNamespace(site.server, { token: ADMIN_TOKEN });
  await admin.applyFleet({
    rules: [{ name: "guests", effect: Effect.DENY, principals: ["guest:*"], capabilities: ["*"], groups: ["*"] }],
    executors: [{ name: "cloud" }],
    workflows: [{ name: "café", lockedAgent: "reviewer" }],
  });
  const page = await site.open("settings/rules?q=guests", { width: 1280, namespace, token: ADMIN_TOKEN });
  async function save(button: string, label: string, text: string): Promise<void> {
    await press(page, button);
    await page.getByRole("textbox", { name: label, exact: true }).fill(text);
    await press(page, "Save");
  }

  await save("Edit rule guests", "Groups", "prod-*");
  await page.getByRole("cell", { name: "prod-*" }).waitFor();
  expect((await policy.listRules({ query: "guests" })).rules).toMatchObject([
    { effect: Effect.DENY, principals: ["guest:*"], groups: ["prod-*"] },
  ]);
  await confirm(page, "Delete", "rule guests");
  await openTab(page, "Rules");
  await page.getByRole("cell", { name: "allow-all", exact: true }).waitFor();
  expect((await policy.listRules({})).rules).toHaveLength(1);

  await openTab(page, "Executors");
  await confirm(page, "Delete", "executor cloud");
  expect((await catalog.listExecutors({})).executors).toEqual([]);

  await openTab(page, "Workflows");
  await save("New workflow", "Name", "Cafe\u0301");
  await page.getByText('The name "café" is taken').waitFor();
  await press(page, "Cancel");
  await save("Edit workflow café", "Locked agent", "coder");
  await page.getByRole("link", { name: "coder" }).waitFor();
  await confirm(page, "Delete", "workflow café");
  expect((await catalog.listWorkflows({})).workflows).toEqual([]);
});

test.runIf(hasBrowser)("a save does not erase the deny that another admin added meanwhile", async () => {
  const { namespace, policy } = await freshNamespace(site.server, { token: ADMIN_TOKEN });
  const rule = { name: "guests", effect: Effect.DENY, principals: ["guest:*"], capabilities: ["*"], groups: ["*"] };
  await policy.putRule({ rule });
  const page = await site.open("settings/rules?q=guests", { width: 1280, namespace, token: ADMIN_TOKEN });
  await press(page, "Edit rule guests");
  const { rule: theirs } = await policy.putRule({ rule: { ...rule, principals: ["guest:*", "intern:*"] } });

  await page.getByRole("textbox", { name: "Groups", exact: true }).fill("prod-*");
  await press(page, "Save");
  await page.getByText("Someone else changed or deleted this meanwhile").waitFor();
  expect((await policy.getRule({ ruleName: "guests" })).rule).toEqual(theirs);
  await press(page, "Cancel");
  await page.getByRole("cell", { name: "intern:*" }).waitFor();
});
