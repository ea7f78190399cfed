import type { Browser } from "playwright-core";
import { hasChromium, launchChromium } from "../test/support/chromium.js";
import type { Defer, Measure } from "./contestant.js";
import { type Router, startRouter } from "./contestants.js";
import { addDatedHistory } from "./dated-history.js";
import { markdownTable, targetsOf, whole } from "./report.js";
import { median } from "./rounds.js";
import { AGENT_COUNT, NAMESPACE } from "./workload.js";

const HISTORY = 1_000_000;
/** The small server has this share of the agents and the history. */
const SMALL = 0.01;

const PAGES = [
  "overview?window=1h",
  "overview?window=24h",
  "agents?",
  "agents?q=tool:service-7/restart",
  "agents/agent-7?",
  "groups/agent-7?",
  "explain?",
  "new-task?",
  "activity/tasks?",
  "activity/tasks?state=failed",
  "activity/leases?",
  "activity/decisions?",
  "activity/drift?",
  "search?q=agent-7",
  "search?q=no-such-thing",
];

// Playwright's own waits look only now and then.
const UNTIL_DRAWN = `new Promise(function look(done, fail) {
  if (document.querySelector("main:has(h1):not(:has(.skeleton, [aria-busy=true]))")) done();
  else if (performance.now() > 60000) fail(new Error("the page is still loading after a minute"));
  else requestAnimationFrame(() => look(done, fail));
})`;

async function startSite(share: number, defer: Defer): Promise<Router> {
  const before = Date.now();
  const router = await startRouter(defer, { agents: Math.ceil(AGENT_COUNT * share) });
  await addDatedHistory(router, HISTORY * share, before);
  return router;
}

/** From opening the address in a new tab until no part of the page is loading. */
async function timeToDraw(browser: Browser, { server }: Router, path: string): Promise<number> {
  const page = await browser.newPage();
  const start = performance.now();
  await page.goto(`${server.url}/#/${path}&ns=${NAMESPACE}`);
  await page.evaluate(UNTIL_DRAWN);
  const elapsed = performance.now() - start;
  const [alert] = await page.getByRole("alert").allInnerTexts();
  if (alert) throw new Error(`${path} says: ${alert}`);
  await page.close();
  return elapsed;
}

/** How much slower each page of the console opens on a large server than on a small one. */
export const consolePages: Measure = async ({ rounds, scale }, defer) => {
  if (!hasChromium) throw new Error("this measure needs Chromium, on PATH or in CHROMIUM");
  const small = await startSite(SMALL * scale, defer);
  const large = await startSite(scale, defer);
  const browser = await launchChromium();
  defer(() => browser.close());
  const rows = [];
  for (const path of PAGES) {
    const times = { small: [] as number[], large: [] as number[] };
    for (let round = 0; round < rounds; round++) {
      times.small.push(await timeToDraw(browser, small, path));
      times.large.push(await timeToDraw(browser, large, path));
    }
    rows.push({ path, small: median(times.small), large: median(times.large), slowest: Math.max(...times.large) });
  }
  const ratio = Math.max(...rows.map((row) => row.large / row.small));
  return [
    `The console with ${whole(AGENT_COUNT * scale)} agents and ${whole(HISTORY * scale)} rows of history, ` +
      `and with ${SMALL * 100}% of each, ${large.database}`,
    "",
    ...markdownTable(
      ["Page", "Small ms", "Large ms", "Ratio", "Slowest large ms"],
      rows.map((row) => [
        row.path.replace(/\?$/, ""),
        whole(row.small),
        whole(row.large),
        (row.large / row.small).toFixed(2),
        whole(row.slowest),
      ]),
    ),
    "",
    ...targetsOf([{ name: "The page that slows most: large to small", ratio, must: 5, aim: 2, atMost: true }]),
  ];
};
