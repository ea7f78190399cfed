import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, WITH_TOKENS } from "../authority/tokens-support.js";
import { freshNamespace } from "../support/clients.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { allow, allowNothing, deny } from "../support/rules.js";
import { dispatch } from "../support/tasks.js";
import { expectPresentable, hasBrowser, useConsole, WIDTHS } from "./browser.js";

const token = ADMIN_TOKEN;
const WORK = "tool:github/create_issue";
const site = useConsole(WITH_TOKENS);

/** Twelve agents, of which each gate stops some. */
async function busyFleet(): Promise<Fleet> {
  const fleet = fleetOf(await freshNamespace(site.server, { token }));
  const group = (name: string, size: number, pattern: string, credentials: string[] = []) =>
    Array.from({ length: size }, (_, at) => ({
      name: `${name}-${at + 1}`,
      group: name,
      capabilities: [pattern],
      credentials,
      acceptsTasks: true,
    }));
  await fleet.admin.applyFleet({
    agents: [
      ...group("triage", 3, "tool:github/*"),
      ...group("reviewer", 2, WORK, ["anthropic"]),
      ...group("release", 3, "tool:*"),
      ...group("reports", 4, "report:*"),
    ],
    agentStates: [{ agentName: "triage-3", draining: true }],
    executors: [{ name: "cloud", remote: true }],
  });
  await deny(fleet, "staff-only", ["tenant:*"], ["*"], ["release"]);
  for (const agent of ["triage-1", "triage-2"]) await fleet.grant(WORK, { agent });
  return fleet;
}

const heading = (page: Page, name: string): Promise<void> => page.getByRole("heading", { name, exact: true }).waitFor();

describe.runIf(hasBrowser).each(WIDTHS)("at %i px", (width) => {
  test("a typed question shows its funnel and fixes, and its address asks it again", async () => {
    const { namespace } = await busyFleet();
    const page = await site.open("explain", { width, namespace, token });
    await page.getByLabel("Requirements").fill("tool:githb/create_issue");
    await page.getByLabel("Principal").fill("tenant:acme");
    await page.getByLabel("Executor").selectOption("cloud");
    await page.getByLabel("As a task").check();
    await page.getByLabel("Pin to agent").fill("release");
    await page.getByRole("link", { name: "Open rules" }).waitFor();
    await page.getByLabel("Requirements").fill(WORK);
    await page.getByLabel("Pin to agent").fill("reviewer");
    await page.getByRole("link", { name: "Open executor cloud" }).waitFor();
    await page.getByLabel("Pin to agent").fill("");
    await heading(page, "Busy");
    await page.reload();
    await heading(page, "Busy");
    expect(await page.getByLabel("As a task").isChecked()).toBe(true);
    expect(await page.locator(".funnel li").allTextContents()).toEqual([
      "considered12",
      "declared8stops 4",
      "authorized5stops 3",
      "compatible3stops 2",
      "available2stops 1",
      "has free slot0stops 2",
    ]);
    expect(await page.getByRole("row", { name: /release-1/ }).innerText()).toContain("staff-only");
    await expectPresentable(page, "explain");
  });

  test("a near spelling is one click, and a caller pages through only what it may see", async () => {
    const fleet = fleetOf(await freshNamespace(site.server, { token }));
    const names = Array.from({ length: 30 }, (_, at) => `open-${"w".repeat(100)}-${at}`);
    await fleet.admin.applyFleet({
      agents: [...names, "secret"].map((name) => ({ name, capabilities: ["tool:github/*"] })),
    });
    await allowNothing(fleet);
    await allow(fleet, "open", ["*"], ["*"], ["open-*"]);
    const caller = await fleet.tokens.createToken({ role: Role.CALLER, principal: "user:1" });
    const page = await site.open("explain?requires=tool:githb/create_issue", { width, token: caller.token });
    await heading(page, "Unroutable");
    await page.getByText("1 more agent is hidden").waitFor();
    expect(await page.getByRole("main").getByRole("link").count()).toBe(0);
    await expectPresentable(page, "explain-caller");
    await page.getByRole("button", { name: `Use ${WORK}` }).click();
    await page.getByRole("heading", { name: /^Granted to open-/ }).waitFor();
    expect(page.url()).toContain(`requires=${encodeURIComponent(WORK)}`);
    await page.getByRole("button", { name: "Next" }).click();
    await expect.poll(() => page.locator("tbody tr").count(), { timeout: 10_000 }).toBe(5);
    await page.getByLabel("Requirements").fill("tool:*");
    expect(await page.getByRole("alert").innerText()).toContain("*");
  });
});

test.runIf(hasBrowser)(
  "a lease and a task are explained by their ids, and a space stays in its requirement",
  async () => {
    const fleet = await busyFleet();
    const { leaseId } = await fleet.grant("report:sales", { agent: "reports-2" });
    const { taskId } = await dispatch(fleet, { requiredCapabilities: ["job:nobody", "action:send mail"] });
    const page = await site.open(`explain?lease_id=${leaseId}`, { width: 360, namespace: fleet.namespace, token });
    await page.getByText("It was granted to reports-2").waitFor();
    await page.goto(page.url().replace(`lease_id=${leaseId}`, `task_id=${taskId}`));
    await heading(page, "Unroutable");
    await expectPresentable(page, "explain-task");
    await page.getByRole("link", { name: "Edit as a new question" }).click();
    expect(await page.getByLabel("Requirements").inputValue()).toBe('job:nobody "action:send mail"');
    const asked = page.waitForRequest((request) => request.postData()?.includes("user:1") ?? false);
    await page.getByLabel("Principal").fill("user:1");
    expect((await asked).postDataJSON().requiredCapabilities).toEqual(["job:nobody", "action:send mail"]);
  },
);
