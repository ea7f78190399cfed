import { mkdirSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { findProgram } from "../support/programs.js";
import { requiresThat } from "../support/requires.js";
import { startTestServer, type TestServer, type TestServerOptions } from "../support/server.js";

export const WIDTHS = [1280, 360] as const;

const executablePath = process.env.CHROMIUM ?? findProgram("chromium") ?? findProgram("google-chrome");

export const hasBrowser = requiresThat(executablePath !== undefined, "Chromium");

interface Visit {
  readonly width: number;
  readonly namespace?: string;
  readonly token?: string;
  readonly colorScheme?: "light" | "dark";
  readonly timezoneId?: string;
  /** In place of the file's. */
  readonly server?: TestServer;
  /** The one other address that the tab may call. */
  readonly issuer?: string;
}

/** Opens `#/<path>` in a tab of its own. The test fails on a script error, a blocked resource or another host. */
type Open = (path: string, visit: Visit) => Promise<Page>;

/** Gives the tests of one file a server and a browser. */
export function useConsole(options?: TestServerOptions): { readonly server: TestServer; readonly open: Open } {
  let server: TestServer;
  let browser: Browser;
  beforeAll(async () => {
    server = await startTestServer(options);
    if (hasBrowser) browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  });
  afterAll(() => Promise.all([browser?.close(), server?.close()]));

  const open: Open = async (path, { width, namespace, token, colorScheme, timezoneId, server: other, issuer }) => {
    const { url } = other ?? server;
    const context = await browser.newContext({ viewport: { width, height: 800 }, colorScheme, timezoneId });
    context.setDefaultTimeout(20_000);
    if (token) await context.addInitScript(`sessionStorage.setItem("caproute.token", ${JSON.stringify(token)})`);
    const page = await context.newPage();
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
    get server() {
      return server;
    },
  };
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

/** Expects no sideways scrolling and nothing serious from axe-core. With SCREENSHOTS=DIR it also saves a picture. */
export async function expectPresentable(page: Page, name: string): Promise<void> {
  await page.locator(".skeleton").first().waitFor({ state: "detached" });
  const directory = process.env.SCREENSHOTS;
  if (directory) {
    mkdirSync(directory, { recursive: true });
    await page.screenshot({ path: join(directory, `${name}-${page.viewportSize()?.width}.png`), fullPage: true });
  }
  const wide = `[document.documentElement, ...document.querySelectorAll("dialog[open]")]
    .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.tagName)`;
  expect(await page.evaluate(wide), `${name} scrolls sideways`).toEqual([]);
  // Sending and compiling axe-core is dear, so each document gets it once.
  if (await page.evaluate(`typeof axe === "undefined"`)) await page.evaluate(`${axe.source}; undefined`);
  const { violations } = await page.evaluate<Pick<axe.AxeResults, "violations">>(
    `axe.run({ resultTypes: ["violations"] }).then(({ violations }) => ({ violations }))`,
  );
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
}
