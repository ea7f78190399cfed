import type { Page, Route } from "playwright-core";
import { describe, expect, test } from "vitest";
import { TaskState } from "../../src/gen/caproute/v1/task_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { deny, under } from "../support/rules.js";
import { append, dispatch, fail, getTask, putWorker, succeed } from "../support/tasks.js";
import { eventually } from "../support/waits.js";
import { expectPresentable, hasBrowser, press, rowsOf, useConsole } from "./browser.js";

const MARKUP = "<img src=x><b>bold</b>";
const LONG_NAME = `reviewer${"withalongname".repeat(5)}`;
const TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
const ttl = { seconds: 600n };
const site = useConsole(WITH_TOKENS);

const inDialog = (page: Page, name: string) => page.getByRole("dialog").getByRole("button", { name, exact: true });

describe.runIf(hasBrowser)("tasks", () => {
  test("a filtered list is counted, retried and stopped, and no task is retried twice", async () => {
    const fleet = await rootOf(site.server);
    await putWorker(fleet, "w", { capacity: 50 });
    const failed = [];
    for (let at = 0; at < 8; at++)
      failed.push(await fail(fleet, await dispatch(fleet, { ttl, labels: { batch: "7" }, requestId: `order-${at}` })));
    await fail(fleet, await dispatch(fleet, { labels: { batch: "8" } }));
    const visit = { width: 1280, token: ADMIN_TOKEN, namespace: fleet.namespace };
    const page = await site.open("activity/tasks?requestId=order-3", visit);
    const rows = rowsOf(page, "Tasks");
    await rows.getByText(failed[3].taskId).waitFor();
    expect(await rows.count()).toBe(1);
    await press(page, "Retry job:a");
    await inDialog(page, "Retry").click();
    await page.getByRole("link", { name: "See its retry" }).waitFor();

    await press(page, "Clear filters");
    await page.getByLabel("State").selectOption("failed");
    await page.getByLabel("Labels").fill("batch=7");
    await eventually(async () => expect(await rows.count()).toBe(8));
    await expectPresentable(page, "tasks");
    const held: Route[] = [];
    await page.route(/RetryTask/, (route) => void held.push(route));
    await press(page, "Retry all that match");
    await page.getByText(/This retries 7 failed tasks.*It skips 1 task/).waitFor();
    await press(page, "Retry 7 tasks");
    await eventually(() => expect(held).toHaveLength(3));
    await page.keyboard.press("Enter");
    // One of the three is carried out, but its answer is lost.
    await held[0].fetch();
    await Promise.all([held[0].abort(), held[1].continue(), held[2].continue()]);
    await page.getByText("You stopped it.").waitFor();
    await expectPresentable(page, "tasks-retry");
    await page.unroute(/RetryTask/);
    await press(page, "Close");
    await press(page, "Retry all that match");
    await press(page, "Retry 4 tasks");
    await page.getByText("Retried 4 of 4 tasks.").waitFor();
    const sources = (await fleet.tasks.listTasks({})).tasks.map((task) => task.retryOfTaskId).filter(Boolean);
    expect(sources.sort()).toEqual(failed.map((task) => task.taskId));
  });

  test("a caller sees the tree that other agents' tokens delegated, and nothing of a hidden group", async () => {
    const fleet = await rootOf(site.server);
    const groups = { planner: "action:plan", coder: "job:code", [LONG_NAME]: "job:review", vault: "tool:keys" };
    for (const [name, capability] of Object.entries(groups))
      await fleet.put(name, [capability], { acceptsTasks: true });
    const holder = (role: Role, principal: string) => issue(site.server, fleet, { role, principal });
    const ask = async (group: string, parent, capability: string) =>
      dispatch(await holder(Role.AGENT, `agent:${group}`), {
        ...under(parent),
        ttl,
        requiredCapabilities: [capability],
      });
    const { token } = await fleet.tokens.createToken({ role: Role.CALLER, principal: "user:a" });
    const fields = { requiredCapabilities: ["action:plan"], ttl, input: { goal: MARKUP } };
    const root = await dispatch(await holder(Role.CALLER, "user:a"), fields);
    const child = await ask("planner", root, "job:code");
    await fail(fleet, await ask("coder", child, "job:review"), MARKUP);
    await succeed(fleet, await ask("coder", child, "tool:keys"), { key: "s3cret" });
    const queued = await ask("planner", root, "job:code");
    await deny(fleet, "closed", ["user:a"], ["*"], ["vault"]);

    const page = await site.open(`activity/tasks/${root.taskId}`, { width: 1280, token });
    const level = (depth: number) =>
      page
        .getByRole("list", { name: "Timeline" })
        .getByRole("listitem")
        .and(page.locator(`[data-level="${depth}"]`));
    for (const text of ["job:review", LONG_NAME, "failed", MARKUP])
      expect(await level(3).first().innerText()).toContain(text);
    expect(await level(2).locator(".badge").allInnerTexts()).toEqual(["running", "queued"]);
    expect(await page.locator("main img, main b").count()).toBe(0);
    await expectPresentable(page, "task-tree");
    await page.getByRole("link", { name: "tool:keys" }).click();
    await page.getByText("only its state is shown").waitFor();
    await level(3).first().waitFor();
    expect(await page.locator("main").innerText()).not.toMatch(/vault|s3cret/);

    await level(2).getByRole("link", { name: "job:code", exact: true }).last().click();
    await page.getByRole("heading", { name: "Why it waits" }).waitFor();
    await expectPresentable(page, "task-waiting");
    await press(page, "Cancel task job:code");
    await inDialog(page, "Cancel task").click();
    await page.getByRole("heading", { name: "Why it waits" }).waitFor({ state: "detached" });
    expect((await getTask(fleet, queued)).state).toBe(TaskState.CANCELLED);

    const viewing = await fleet.tokens.createToken({ role: Role.VIEWER, principal: "user:auditor" });
    const viewer = await site.open(`activity/tasks/${root.taskId}`, { width: 1280, token: viewing.token });
    await viewer.getByText("Your role does not see").waitFor();
    expect(await viewer.locator("main pre, main button").count()).toBe(0);
  });

  test("output streams as text, resumes after a break, and a flood shows its end", async () => {
    const fleet = await rootOf(site.server);
    await putWorker(fleet);
    const traceparent = `00-${TRACE}-00f067aa0ba902b7-01`;
    const first = await dispatch(fleet, { ttl, maxAttempts: 2, initialBackoff: {}, traceparent });
    await fleet.tasks.appendTaskEvents({
      leaseId: first.leaseId,
      events: [{ text: MARKUP }],
      checkpoint: { page: 41 },
    });
    const visit = { width: 1280, token: ADMIN_TOKEN, namespace: fleet.namespace };
    const page = await site.open(`activity/tasks/${first.taskId}`, visit);
    const output = page.getByRole("region", { name: "Streamed output" });
    expect(await output.innerText()).toBe(MARKUP);
    for (const text of [TRACE, '"page": 41']) await page.getByText(text).waitFor();

    // It ends every request that is under way, as a lost network would.
    await Promise.all([page.waitForRequest(/WatchTask/), page.evaluate("stop()")]);
    await fail(fleet, first);
    const second = await getTask(fleet, first);
    await append(fleet, second, 0, 1);
    await output.getByText("Attempt 2").waitFor();
    expect(await output.locator("pre").allInnerTexts()).toEqual([MARKUP, '{"n":1}']);
    await expectPresentable(page, "task-output");

    await append(fleet, second, 1, ...Array.from({ length: 5_000 }, (_, at) => at + 2));
    await fail(fleet, second);
    await page.getByText("The last 500 of 5,002 events").waitFor();
    expect(await output.locator("pre").innerText()).toMatch(/^{"n":4502}\n.*{"n":5001}$/s);
    await press(page, "Retry job:a");
    await inDialog(page, "Retry").click();
    await page.locator(".facts").getByRole("link", { name: first.taskId }).waitFor();
  });
});
