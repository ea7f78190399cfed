import { mkdirSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { hasChromium, launchChromium } from "../support/chromium.js";
import type { Clients } from "../support/clients.js";
import { requiresThat } from "../support/requires.js";
import { startTestServer, type TestServer, type TestServerOptions } from "../support/server.js";

export const WIDTHS = [1280, 360] as const;

export const hasBrowser = requiresThat(hasChromium, "Chromium");

interface Visit {
  /** Unset means the wide one. */
  readonly width?: number;
  readonly namespace?: string;
  readonly token?: string;
  readonly colorScheme?: "light" | "dark";
  readonly timezoneId?: string;
  /** In place of the file's. */
  readonly server?: { readonly url: string };
  /** The one other address that the tab may call. */
  readonly issuer?: string;
  /** Opens it in the same browser as this tab, sharing its connections. Otherwise it is another person's browser. */
  readonly beside?: Page;
}

/** Opens `#/<path>` in a tab of its own. The test fails on a script error, a blocked resource or another host. */
type Open = (path: string, visit?: Visit) => Promise<Page>;

interface Site {
  readonly server: TestServer;
  readonly open: Open;
  /** Opens it with a new token of that role in the clients' namespace: `openAs(fleet, Role.ADMIN, …)` is a second admin. */
  openAs(clients: Clients, role: Role, path: string, visit?: Visit & { principal?: string }): Promise<Page>;
}

/** Gives the tests of one file a server and a browser. */
export function useConsole(options?: TestServerOptions): Site {
  let server: TestServer;
  let browser: Browser;
  beforeAll(async () => {
    server = await startTestServer(options);
    if (hasBrowser) browser = await launchChromium();
  });
  afterAll(() => Promise.all([browser?.close(), server?.close()]));

  const open: Open = async (path, visit = {}) => {
    const { width = WIDTHS[0], namespace, token, colorScheme, timezoneId, server: other, issuer, beside } = visit;
    const { url } = other ?? server;
    const context =
      beside?.context() ?? (await browser.newContext({ viewport: { width, height: 800 }, colorScheme, timezoneId }));
    context.setDefaultTimeout(20_000);
    const page = await context.newPage();
    if (token) await page.addInitScript(`sessionStorage.setItem("caproute.token", ${JSON.stringify(token)})`);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "request",
      (request) =>
        [url, issuer ?? url].some((it) => request.url().startsWith(it)) || faults.push(`fetched ${request.url()}`),
    );
    page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    const query = namespace ? `${path.includes("?") ? "&" : "?"}ns=${namespace}` : "";
    await page.goto(`${url}/#/${path}${query}`);
    return page;
  };
  return {
    open,
    async openAs(clients, role, path, { principal, ...visit } = {}) {
      return open(path, { token: await tokenFor(clients, role, principal), ...visit });
    },
    get server() {
      return server;
    },
  };
}

export async function tokenFor(
  { tokens }: Clients,
  role: Role,
  principal = `user:${Role[role].toLowerCase()}`,
): Promise<string> {
  return (await tokens.createToken({ role, principal })).token;
}

export function rowsOf(page: Page, table: string): Locator {
  return page.getByRole("table", { name: table, exact: true }).locator("tbody tr");
}

/** The server gets each call of `method`, such as `PutRule`, at once, and the tab gets no answer until `release`. */
export async function slowAnswers(page: Page, method: string): Promise<{ arrived: Promise<void>; release(): void }> {
  let [arrive, release] = [() => {}, () => {}];
  const arrived = new Promise<void>((resolve) => {
    arrive = resolve;
  });
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(`**/caproute.v1.*/${method}`, async (route) => {
    // The tab may have closed, or given the call up.
    const response = await route.fetch().catch(() => undefined);
    arrive();
    await released;
    await (response ? route.fulfill({ response }) : route.abort()).catch(() => {});
  });
  return { arrived, release };
}

/** The server carries out the next calls of `method`, and the tab sees its connection drop. A write tries four times. */
export async function loseAnswers(page: Page, method: string, times = 1): Promise<void> {
  await page.route(
    `**/caproute.v1.*/${method}`,
    async (route) => {
      await route.fetch();
      await route.abort("connectionreset");
    },
    { times },
  );
}

export function press(page: Page, name: string | RegExp): Promise<void> {
  return page.getByRole("button", { name, exact: true }).click();
}

export function tabsOf(page: Page): Locator {
  return page.getByRole("navigation", { name: "Views" }).getByRole("link");
}

export function openTab(page: Page, name: string): Promise<void> {
  return tabsOf(page).filter({ hasText: name }).click();
}

/** Presses a row's button, confirms in its dialog, and waits for the button to go. */
export async function confirm(page: Page, verb: string, subject: string): Promise<void> {
  const button = page.getByRole("button", { name: `${verb} ${subject}`, exact: true });
  await button.click();
  await press(page, verb);
  await button.waitFor({ state: "detached" });
}

const SIDEWAYS = `[document.documentElement, ...document.querySelectorAll("dialog[open]")]
  .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.tagName)`;

/**
 * Expects no sideways scrolling and no violation from axe-core, wide in the light and narrow in the dark, and leaves the
 * page as it was. With SCREENSHOTS=DIR it also saves a picture of each.
 */
export async function expectPresentable(page: Page, name: string): Promise<void> {
  await page.locator(".skeleton").first().waitFor({ state: "detached" });
  // Sending and compiling axe-core is dear, so each document gets it once.
  if (await page.evaluate(`typeof axe === "undefined"`)) await page.evaluate(`${axe.source}; undefined`);
  const size = page.viewportSize() ?? { width: WIDTHS[0], height: 800 };
  const wasDark = await page.evaluate(`matchMedia("(prefers-color-scheme: dark)").matches`);
  const directory = process.env.SCREENSHOTS;
  for (const [width, colorScheme] of [
    [WIDTHS[0], "light"],
    [WIDTHS[1], "dark"],
  ] as const) {
    await Promise.all([page.setViewportSize({ ...size, width }), page.emulateMedia({ colorScheme })]);
    if (directory) {
      mkdirSync(directory, { recursive: true });
      await page.screenshot({ path: join(directory, `${name}-${width}.png`), fullPage: true });
    }
    expect(await page.evaluate(SIDEWAYS), `${name} scrolls sideways at ${width} px`).toEqual([]);
    const faults = await page.evaluate(`axe.run({ resultTypes: ["violations"] })
      .then(({ violations }) => violations.map(({ id, nodes }) => id + ": " + nodes[0]?.html))`);
    expect(faults, `${name} at ${width} px, ${colorScheme}`).toEqual([]);
  }
  await Promise.all([page.setViewportSize(size), page.emulateMedia({ colorScheme: wasDark ? "dark" : "light" })]);
}
