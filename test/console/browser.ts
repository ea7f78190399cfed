import { mkdirSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { findProgram } from "../support/programs.js";
import { requiresThat } from "../support/requires.js";

export const WIDTHS = [1280, 360] as const;

const executablePath = process.env.CHROMIUM ?? findProgram("chromium") ?? findProgram("google-chrome");

export const hasBrowser = requiresThat(executablePath !== undefined, "Chromium");

export interface Visit {
  readonly width: number;
  readonly namespace?: string;
  readonly token?: string;
  readonly colorScheme?: "light" | "dark";
}

/** Opens `#/<path>` in a tab of its own. The test fails on a script error, a blocked resource or another host. */
export type Open = (server: { url: string }, path: string, visit: Visit) => Promise<Page>;

/** Gives the tests of one file a browser. */
export function useBrowser(): Open {
  let browser: Browser;
  beforeAll(async () => {
    if (hasBrowser) browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  });
  afterAll(() => browser?.close());

  return async ({ url }, path, { width, namespace, token, colorScheme }) => {
    const context = await browser.newContext({ viewport: { width, height: 800 }, colorScheme });
    context.setDefaultTimeout(20_000);
    if (token) await context.addInitScript(`sessionStorage.setItem("caproute.token", ${JSON.stringify(token)})`);
    const page = await context.newPage();
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => request.url().startsWith(url) || faults.push(`fetched ${request.url()}`));
    page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    const query = namespace ? `${path.includes("?") ? "&" : "?"}ns=${namespace}` : "";
    await page.goto(`${url}/#/${path}${query}`);
    return page;
  };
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
  const { violations } = await page.evaluate<axe.AxeResults>(`${axe.source}; axe.run({ resultTypes: ["violations"] })`);
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
}
