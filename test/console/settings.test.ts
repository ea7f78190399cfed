import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, WITH_TOKENS } from "../authority/tokens-support.js";
import { connect, freshNamespace } from "../support/clients.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { expectPresentable, hasBrowser, useBrowser, WIDTHS } from "./browser.js";

const open = useBrowser();
let server: TestServer;
beforeAll(async () => {
  server = await startTestServer(WITH_TOKENS);
});
afterAll(() => server.close());

describe.runIf(hasBrowser).each(WIDTHS)("at %i px", (width) => {
  test("an admin keeps rules, executors and tokens, and a viewer only reads", async () => {
    const { namespace, policy, catalog } = await freshNamespace(server, { token: ADMIN_TOKEN });
    await catalog.putExecutor({ executor: { name: "cloud", remote: true, settingsUrl: "https://example.com/keys" } });
    await catalog.putExecutor({ executor: { name: "long".repeat(20), settingsUrl: "javascript:alert(1)" } });
    await catalog.putWorkflow({ workflow: { name: "release", lockedAgent: "reviewer" } });
    const page = await open(server, "settings/executors?edit=Cloud", { width, namespace, token: ADMIN_TOKEN });
    const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
    const fill = (name: string, text: string) => page.getByRole("textbox", { name, exact: true }).fill(text);

    await fill("Credentials", "github");
    await press("Save");
    await page.getByRole("cell", { name: "github" }).waitFor();
    await page.getByText("javascript:alert(1)").waitFor();
    expect(await page.getByRole("table").getByRole("link").allInnerTexts()).toEqual(["https://example.com/keys"]);
    await expectPresentable(page, "settings-executors");

    await page.getByRole("link", { name: "Rules" }).click();
    for (const effect of ["Deny", "Allow"]) {
      await press("New rule");
      await page.getByRole("combobox", { name: "Effect" }).selectOption({ label: effect });
      for (const [name, text] of Object.entries({
        Name: "guests",
        Principals: "guest:*",
        Capabilities: "action:Send mail\ntool:*",
        Groups: "*",
      }))
        await fill(name, text);
      await press("Save");
      await page.getByRole("cell", { name: "guest:*" }).waitFor();
    }
    await page.getByText('The name "guests" is taken').waitFor();
    await expectPresentable(page, "settings-rule-dialog");
    await press("Cancel");
    const { rules } = await policy.listRules({ query: "guests" });
    expect(rules).toMatchObject([{ effect: Effect.DENY, capabilities: { length: 2 } }]);
    await expectPresentable(page, "settings-rules");

    await page.getByRole("link", { name: "Tokens" }).click();
    await press("New token");
    await page.getByRole("combobox", { name: "Role" }).selectOption(String(Role.VIEWER));
    await fill("Principal", "team:audit");
    await press("Create");
    const token = await page.getByText(/^cpr_/).innerText();
    await press("Close");
    await page.getByRole("cell", { name: "active" }).waitFor();
    expect(await page.content()).not.toContain(token);
    await expectPresentable(page, "settings-tokens");

    const viewer = await open(server, "settings", { width, token });
    for (const name of ["Rules", "Executors", "Workflows"]) {
      await viewer.getByRole("link", { name }).click();
      await viewer.getByRole("table", { name }).waitFor();
      expect(await viewer.locator(".page button").count()).toBe(0);
    }
    expect(await viewer.getByRole("link", { name: "Tokens" }).count()).toBe(0);
    await expectPresentable(viewer, "settings-workflows");

    await press("Revoke token of team:audit");
    await press("Revoke");
    await page.getByRole("cell", { name: "revoked" }).waitFor();
    await expect(connect(server, { token }).tokens.getCaller({})).rejects.toThrow("unauthenticated");
  }, 60_000);
});
