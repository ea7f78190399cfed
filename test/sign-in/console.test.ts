import type { Page } from "playwright-core";
import { afterEach, describe, expect, test } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { expectPresentable, hasBrowser, press, useConsole } from "../console/browser.js";
import type { OidcProvider } from "../support/oidc-provider.js";
import { bind, twoIssuers } from "./company.js";

const { api, plain, options } = await twoIssuers();
const site = useConsole(options);
afterEach(() => void Object.assign(api, { tokenSeconds: 600, away: false }));

const leaveFor = (page: Page, issuer: OidcProvider) => press(page, `Continue with ${new URL(issuer.url).host}`);

async function signIn(page: Page, issuer: OidcProvider, login: string): Promise<void> {
  await leaveFor(page, issuer);
  await page.getByLabel("Login").fill(login);
  await press(page, "Allow");
}

test("anyone can read where people sign in, and the console may call only those issuers", async () => {
  const { url } = site.server;
  expect(await (await fetch(`${url}/sign-in.json`)).json()).toEqual({ issuers: [api.settings(url), plain.settings()] });
  const policy = (await fetch(url)).headers.get("content-security-policy") ?? "";
  const open = policy.split("; ").filter((rule) => rule.includes("http"));
  expect(open).toEqual([`connect-src 'self' ${api.url} ${plain.url}`]);
});

describe.runIf(hasBrowser)("in a browser", () => {
  test("a person comes back to the address that they asked for, has each namespace's role, and signs out", async () => {
    const first = await bind(site.server, plain, "ana", Role.CALLER, "ana-1");
    const second = await bind(site.server, plain, "ana", Role.ADMIN, "ana-2");
    await second.agents.putAgent({ agent: { name: "coder" } });
    const page = await site.open("agents", { width: 1280, namespace: second.namespace, issuer: plain.url });
    const asked = page.url();
    await page.getByRole("button", { name: "Continue with" }).first().waitFor();
    await expectPresentable(page, "sign-in-issuers");
    const leaving = page.waitForRequest(/\/auth\?/);
    await signIn(page, plain, "ana");
    expect(Object.fromEntries(new URL((await leaving).url()).searchParams)).toMatchObject({
      code_challenge_method: "S256",
      nonce: expect.any(String),
    });
    await page.getByRole("link", { name: "coder" }).waitFor();
    expect(page.url()).toBe(asked);
    expect(await page.evaluate("[localStorage.length, sessionStorage.length]")).toEqual([0, 0]);

    await page.reload();
    await page.getByText("user:ana · admin").waitFor();
    await page.getByLabel("Namespace").selectOption(first.namespace);
    await page.getByText("user:ana · caller").waitFor();
    await page.goto(`${site.server.url}/#/?ns=payroll`);
    await page.getByRole("link", { name: "Open ana-2" }).waitFor();
    await expectPresentable(page, "no-role");
    await page.goto(`${site.server.url}/#/`);
    await page.getByText("user:ana · caller").waitFor();

    await press(page, "Sign out");
    await expect.poll(() => plain.revocations).toBe(1);
    await page.reload();
    await page.getByLabel("Token").waitFor();
  });

  test("a login is renewed under a form that is being filled in, and sits out an issuer that is away", async () => {
    await bind(site.server, api, "bo", Role.ADMIN);
    const page = await site.open("settings/tokens", { width: 1280, issuer: api.url });
    await signIn(page, api, "bo");
    await page.getByText("user:bo · admin").waitFor();
    await page.locator("main button.primary").click();
    const field = page.getByRole("dialog").getByRole("textbox").first();
    await field.fill("half written");

    const before = api.grants.length;
    await page.clock.setSystemTime(Date.now() + 460_000);
    await expect.poll(() => api.grants.slice(before)).toEqual(["refresh_token"]);
    api.away = true;
    await page.clock.setSystemTime(Date.now() + 2_000_000);
    await page.getByText("Your sign-in could not be renewed").first().waitFor();
    // The next token must be good by the clock of the page too.
    Object.assign(api, { away: false, tokenSeconds: 3_600 });
    await page.getByText("Connection lost.").waitFor({ state: "detached" });
    expect(await field.inputValue()).toBe("half written");
    expect(api.grants.slice(before)).toEqual(["refresh_token", "refresh_token"]);
  });

  test("a refusal, an answer that was not asked for, a wrong nonce and a missing binding each say so", async () => {
    const page = await site.open("agents", { width: 360, issuer: plain.url });
    const [asked, alert] = [page.url(), page.getByRole("alert")];
    await leaveFor(page, plain);
    await press(page, "Deny");
    expect(await alert.innerText()).toBe(`${plain.url} refused: The account is <b>locked</b> (access_denied)`);
    expect(page.url()).toBe(asked);
    await expectPresentable(page, "sign-in-refused");

    await leaveFor(page, plain);
    await page.getByLabel("Login").waitFor();
    await page.goto(`${site.server.url}/?code=other&state=other`);
    expect(await alert.innerText()).toContain("not started in this tab");

    const change = (route) => {
      const location = route
        .request()
        .url()
        .replace(/nonce=[^&]+/, "nonce=other");
      return route.fulfill({ status: 302, headers: { location } });
    };
    await page.route(/\/auth\?/, change, { times: 1 });
    await signIn(page, plain, "cy");
    expect(await alert.innerText()).toContain("nonce");

    await signIn(page, plain, "cy");
    await page.getByRole("heading", { name: "You have no role here" }).waitFor();
    await bind(site.server, plain, "cy", Role.VIEWER);
    await page.getByText("user:cy · viewer").waitFor();
  });
});
