import type { Page, Route } from "playwright-core";
import { describe, expect, test } from "vitest";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, WITH_TOKENS } from "../authority/tokens-support.js";
import { connect, freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { hasPostgres } from "../support/postgres.js";
import { dispatch } from "../support/tasks.js";
import { eventually } from "../support/waits.js";
import {
  expectPresentable,
  hasBrowser,
  loseAnswers,
  press,
  rowsOf,
  slowAnswers,
  tokenFor,
  useConsole,
} from "./browser.js";
import { startReplicas } from "./replicas.js";

const site = useConsole(WITH_TOKENS);
const ttl = { seconds: 600n };

async function newFleet(server = site.server) {
  const fleet = fleetOf(await freshNamespace(server, { token: ADMIN_TOKEN }));
  await fleet.put("wide", ["job:*"], { capacity: 200 });
  return fleet;
}

const leases = (page: Page) => rowsOf(page, "Leases");
const untilRows = (page: Page, count: number) => eventually(async () => expect(await leases(page).count()).toBe(count));

describe.runIf(hasBrowser)("a list", () => {
  test("holds still under the pointer, and Release names its lease, says what follows and survives a lost answer", async () => {
    const fleet = await newFleet();
    await fleet.put("planner", ["action:plan"], { acceptsTasks: true });
    const task = await dispatch(fleet, {
      requiredCapabilities: ["action:plan"],
      ttl,
      maxAttempts: 1,
      principal: "user:ann",
    });
    const child = await fleet.grant("job:child", { ttl, parentLeaseId: task.leaseId, labels: { order: "1042" } });
    const page = await site.openAs(fleet, Role.ADMIN, "activity/leases");
    const release = page.getByRole("button", { name: "Release the lease of action:plan on planner" });
    await release.waitFor();
    await expectPresentable(page, "leases");
    await release.hover();
    const place = await release.boundingBox();
    await fleet.grant("job:newer", { ttl });
    await page.getByRole("button", { name: "Rows have changed" }).waitFor();
    expect([await leases(page).count(), await release.boundingBox()]).toEqual([2, place]);

    await release.click();
    const dialog = page.getByRole("dialog");
    for (const text of [task.leaseId, "user:ann", "Its task will fail", "job:child on wide"])
      await dialog.getByText(text).waitFor();
    await expectPresentable(page, "leases-release");
    await loseAnswers(page, "Release");
    await press(page, "Release");
    await dialog.waitFor({ state: "detached" });
    await untilRows(page, 1);
    expect((await fleet.getLease(child))?.state).toBe(LeaseState.REVOKED);
  });

  test("keeps its filters and page in the address, returns to its place, and steps back from an emptied page", async () => {
    const fleet = await newFleet();
    const oldest = await fleet.grant("job:oldest", { ttl, labels: { order: "1042" }, requestId: "first" });
    await Promise.all(Array.from({ length: 50 }, () => fleet.grant("job:a", { ttl })));
    const page = await site.openAs(fleet, Role.VIEWER, "activity/leases");
    await press(page, "More filters");
    for (const [label, value] of [
      ["Labels", "order=1042"],
      ["Request id", "first"],
      ["Lease id", oldest.leaseId],
    ]) {
      await page.getByLabel(label).fill(value);
      await untilRows(page, 1);
      expect(page.url()).toContain(encodeURIComponent(value));
      await press(page, "Clear filters");
      await untilRows(page, 50);
    }
    await page.getByLabel("Until").fill("2020-01-01T00:00");
    await page.getByText("Nothing matches these filters").waitFor();
    await page.getByLabel("Labels").fill("order");
    await page.getByText("Write each label as name=value.").waitFor();
    await expectPresentable(page, "leases-filters");
    await press(page, "Clear filters");

    const why = leases(page).nth(40).getByRole("link", { name: "Why?" });
    await why.scrollIntoViewIfNeeded();
    const scrolled = await page.evaluate("scrollY");
    await why.click();
    await page.getByRole("heading", { name: "Explain", exact: true }).waitFor();
    await page.goBack();
    await eventually(async () => expect(await page.evaluate("scrollY")).toBe(scrolled));

    await press(page, "Next");
    await untilRows(page, 1);
    expect((await leases(page).boundingBox())?.y).toBeGreaterThan(0);
    await page.reload();
    await page.getByText("job:oldest").first().waitFor();
    await fleet.release(oldest);
    await untilRows(page, 50);
    expect(page.url()).not.toContain("page");
  });

  test("gives each row its own pending write", async () => {
    const fleet = await newFleet();
    for (const name of ["first", "second"])
      await fleet.triggers.createSchedule({
        schedule: { name, cron: "0 0 1 1 *", requiredCapabilities: ["job:a"] },
      });
    const page = await site.openAs(fleet, Role.ADMIN, "triggers/schedules");
    const slow = await slowAnswers(page, "SetScheduleState");
    await page.getByRole("button", { name: /^Pause .*first/ }).dblclick();
    await page.getByRole("button", { name: /^Pause .*second/ }).click();
    const paused = async () => (await fleet.triggers.listSchedules({})).schedules.map((it) => it.paused);
    await eventually(async () => expect(await paused()).toEqual([true, true]));
    slow.release();
    await page
      .getByRole("button", { name: /^Resume/, disabled: false })
      .nth(1)
      .waitFor();
    expect(await paused()).toEqual([true, true]);
  });

  test("is told of a caller's changes, and seven tabs leave the browser connections to spare", async () => {
    const fleet = await newFleet();
    const token = await tokenFor(fleet, Role.CALLER);
    const first = await site.open("activity/leases", { token });
    expect((await first.waitForResponse("**/Watch")).request().postData()).toContain("lease");
    const tabs = [first];
    while (tabs.length < 7) tabs.push(await site.open("activity/leases", { token, beside: first }));
    for (const tab of tabs) await tab.getByText("No leases").waitFor();
    await fleet.grant("job:others", { ttl });
    await fleetOf(connect(site.server, { token })).grant("job:own", { ttl });
    for (const tab of tabs) await untilRows(tab, 1);
    expect(await first.evaluate("navigator.locks.query().then(({ held }) => held.length)")).toBe(3);
  });

  test("begins anew when its cursor is too old, and asks on a timer while it has no watch", async () => {
    const fleet = await newFleet();
    const page = await site.openAs(fleet, Role.VIEWER, "search");
    await page.clock.install();
    const watches: Route[] = [];
    await page.route("**/Watch", (route) => void watches.push(route));
    const cursorOf = (route: Route) => JSON.parse(String(route.request().postDataBuffer()?.subarray(5))).after;
    const nextWatch = () =>
      eventually(async () => {
        if (watches.length === 0) await page.clock.fastForward(1_000);
        expect(watches).not.toHaveLength(0);
        return watches.shift();
      });
    await page.goto(`${site.server.url}/#/activity/leases`);
    await page.getByText("No leases").waitFor();

    // The first stream gives a cursor that the server does not have, and breaks.
    const message = '{"cursor":"1.gone"}';
    const body = Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), Buffer.from(message)]);
    watches.splice(0, watches.length - 1);
    await (await nextWatch()).fulfill({ contentType: "application/connect+json", body });
    const resumed = await nextWatch();
    expect(cursorOf(resumed)).toBe("1.gone");
    await resumed.continue();
    expect(cursorOf(await nextWatch())).toBeUndefined();

    // That one is never answered.
    await fleet.grant("job:a", { ttl });
    await page.clock.fastForward(3_000);
    await untilRows(page, 1);
  });

  test.runIf(hasPostgres())("opens, as does every page, for each role on two replicas", async () => {
    const server = await startReplicas(WITH_TOKENS);
    const fleet = await newFleet(server.replicas[0]);
    await fleet.put("planner", ["action:plan"], { acceptsTasks: true });
    const under = (section: string, tabs: string) => tabs.split(" ").map((tab) => `${section}/${tab}`);
    async function walk(role: Role, paths: string[]): Promise<void> {
      const token = await tokenFor(fleet, role);
      const owner = role === Role.CALLER ? connect(server.replicas[1], { token }) : fleet;
      const { taskId } = await dispatch(owner, { requiredCapabilities: ["action:plan"], ttl });
      const page = await site.open("search", { token, server });
      const refused: string[] = [];
      page.on("response", (it) => [401, 403, 500].includes(it.status()) && refused.push(it.url()));
      for (const path of [...paths, `activity/tasks/${taskId}`, `explain?task_id=${taskId}`, `search?q=${taskId}`]) {
        await page.evaluate(`new Promise((shown) => {
          addEventListener("hashchange", () => setTimeout(shown), { once: true });
          location.hash = "/${path}";
        })`);
        await page.locator("main:has(h1):not(:has(.skeleton))").waitFor();
        expect(await page.locator("main").innerText(), `${Role[role]} at ${path}`).not.toMatch(
          /could not be|no such page/i,
        );
      }
      expect(refused, Role[role]).toEqual([]);
    }
    const forAll = ["workloads", ...under("activity", "tasks leases queue")];
    const forReaders = [
      ...[...forAll, "overview", "agents", "agents/planner", "groups/planner"],
      ...under("activity", "decisions drift"),
      ...under("policy", "quotas preferences"),
      ...under("triggers", "approvals connections schedules subscriptions deliveries"),
      ...under("settings", "rules bindings executors workflows"),
    ];
    await Promise.all([
      walk(Role.CALLER, [...forAll, "new-task"]),
      walk(Role.VIEWER, forReaders),
      walk(Role.ADMIN, [...forReaders, "new-task", "settings/tokens"]),
    ]);
  });

  test.runIf(hasPostgres())(
    "follows either replica, outlives one's death, and holds no stream while hidden",
    async () => {
      const server = await startReplicas(WITH_TOKENS);
      const fleet = await newFleet(server.replicas[0]);
      const { namespace } = fleet;
      const grantOn = (replica) => fleetOf(connect(replica, { token: ADMIN_TOKEN, namespace })).grant("job:a", { ttl });
      const page = await site.openAs(fleet, Role.VIEWER, "activity/leases", { server });
      const untilStreams = (count: number) => eventually(() => expect(server.watched()).toHaveLength(count));
      await page.getByText("No leases").waitFor();
      await untilStreams(1);
      const [watched] = server.watched();
      const other = server.replicas.find((replica) => replica !== watched);
      await grantOn(other);
      await untilRows(page, 1);
      await server.kill(watched);
      await grantOn(other);
      await untilRows(page, 2);
      await untilStreams(1);

      const setHidden = (value: boolean) =>
        page.evaluate(`Object.defineProperty(document, "hidden", { value: ${value}, configurable: true }); undefined`);
      await setHidden(true);
      await untilStreams(0);
      await grantOn(other);
      await setHidden(false);
      await untilRows(page, 3);
    },
  );
});
