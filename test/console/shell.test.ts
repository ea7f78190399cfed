import { describe, expect, onTestFinished, test } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, WITH_TOKENS } from "../authority/tokens-support.js";
import { connect, freshNamespace } from "../support/clients.js";
import { startTestServer } from "../support/server.js";
import { expectPresentable, hasBrowser, press, tokenFor, useConsole } from "./browser.js";

const site = useConsole(WITH_TOKENS);

test("the console's policy allows nothing inline and no other host", async () => {
  const response = await fetch(site.server.url);
  const policy = response.headers.get("content-security-policy") ?? "";
  expect(response.headers.get("content-type")).toContain("text/html");
  expect(policy).toContain("default-src 'none'");
  expect(policy).toContain("script-src 'self'");
  expect(policy).not.toMatch(/unsafe|\*|https?:|data:/);
});

describe.runIf(hasBrowser)("in a browser", () => {
  test("a token signs in, its role decides the sections, and signing out forgets it", async () => {
    const { tokens, namespace } = await freshNamespace(site.server, { token: ADMIN_TOKEN });
    const page = await site.open("");
    async function signIn(token: string): Promise<void> {
      await page.getByLabel("Token").fill(token);
      await page.getByRole("button", { name: "Sign in" }).click();
    }
    await signIn("wrong");
    await page.getByRole("alert").waitFor();
    await expectPresentable(page, "sign-in");

    for (const [role, sections] of [
      [Role.VIEWER, ["Overview", "Agents", "Explain", "Workloads", "Activity", "Policy", "Triggers", "Settings"]],
      [Role.CALLER, ["Explain", "Workloads", "New task", "Activity"]],
    ] as const) {
      const named = page.waitForRequest((request) => request.headers()["caproute-namespace"] === namespace);
      await signIn((await tokens.createToken({ role, principal: "user:1" })).token);
      await named;
      const links = page.getByRole("navigation", { name: "Sections" }).getByRole("link");
      await expect.poll(() => links.allInnerTexts()).toEqual(sections);
      expect(await page.getByLabel("Namespace").inputValue()).toBe(namespace);
      expect(page.url()).toContain(`ns=${namespace}`);
      await page.getByRole("button", { name: "Sign out" }).click();
      await page.getByLabel("Token").waitFor();
      expect(await page.evaluate("sessionStorage.length")).toBe(0);
    }
  });

  test("another namespace's address is refused, an agent's token is told, and an ended token keeps the address", async () => {
    const shop = await freshNamespace(site.server, { token: ADMIN_TOKEN });
    const page = await site.openAs(shop, Role.ADMIN, "agents", { namespace: "prod" });
    await page.getByRole("heading", { name: "You have no role in prod" }).waitFor();
    await page.getByRole("link", { name: `Open ${shop.namespace}` }).waitFor();
    await expectPresentable(page, "other-namespace");

    await page.goto(`${site.server.url}/#/activity/leases?state=any`);
    await page.waitForURL(`**/leases?*ns=${shop.namespace}*`);
    const address = page.url();
    for (const { tokenId } of (await shop.tokens.listTokens({})).tokens) await shop.tokens.revokeToken({ tokenId });
    await page.getByLabel("Token").fill(await tokenFor(shop, Role.ADMIN));
    await press(page, "Sign in");
    expect(await page.getByLabel("State").inputValue()).toBe("any");
    expect(page.url()).toBe(address);

    await press(page, "Sign out");
    await page.getByLabel("Token").fill(await tokenFor(shop, Role.AGENT, "agent:coder"));
    await press(page, "Sign in");
    await page.getByRole("heading", { name: "The console has nothing for an agent's token" }).waitFor();
  });

  test("the keyboard can skip to the page, and switching namespace shows the other fleet, also in the dark", async () => {
    const other = await freshNamespace(site.server, { token: ADMIN_TOKEN });
    await other.agents.putAgent({ agent: { name: "elsewhere", capabilities: ["job:*"] } });
    const page = await site.open("agents", { token: ADMIN_TOKEN, colorScheme: "dark" });
    await page.getByLabel("Search agents").waitFor();
    for (const key of ["Tab", "Enter", "Tab"]) await page.keyboard.press(key);
    expect(await page.locator(":focus").innerText()).toBe("Add agent");
    await page.getByLabel("Namespace").selectOption(other.namespace);
    await page.getByRole("link", { name: "elsewhere" }).waitFor();
    expect(page.url()).toContain(`ns=${other.namespace}`);
    await expectPresentable(page, "dark");
  });
});

test.runIf(hasBrowser)("a lost server shows as such, and the console recovers", async () => {
  let own = await startTestServer();
  onTestFinished(() => own.close());
  await connect(own).agents.putAgent({ agent: { name: "before" } });
  const page = await site.open("agents", { width: 1280, server: own });
  await page.getByRole("link", { name: "before" }).waitFor();
  await own.close();
  await page.getByText("Connection lost.").waitFor();
  await expectPresentable(page, "lost");
  expect(await page.getByRole("link", { name: "before" }).count()).toBe(1);

  own = await startTestServer({ databaseUrl: own.databaseUrl, dataDir: own.dataDir, httpPort: own.httpPort });
  await connect(own).agents.putAgent({ agent: { name: "after" } });
  await page.getByRole("link", { name: "after" }).waitFor();
  await page.getByText("Connection lost.").waitFor({ state: "detached" });
});
