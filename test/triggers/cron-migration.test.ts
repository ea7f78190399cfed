import { Cron } from "croner";
import fc from "fast-check";
import { expect, test } from "vitest";
import { exactly } from "../../src/control/tools/summary.js";
import { cronOf } from "../../src/control/triggers/schedules/cron.js";
import { timetableOf } from "../../src/control/triggers/schedules/timetable.js";
import { open } from "../db/opened.js";
import { adminOf } from "../releases/carry-on.js";
import { loadIntoPostgres, type Release, releases, serveDump } from "../releases/release.js";
import { query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";

const { dump, keepsakes } = releases().find(({ version }) => version === "0.1.0") as Release;
const FROM = Date.UTC(2027, 0);
const FIRINGS = 60;

function dayField(least: number, most: number, names: string[] = []) {
  const value = fc.integer({ min: least, max: most });
  const range = fc.tuple(value, value).map((ends) => ends.sort((a, b) => a - b).join("-"));
  const stepped = (base) => fc.tuple(base, fc.integer({ min: 1, max: most })).map((parts) => parts.join("/"));
  const item = fc.oneof(
    { arbitrary: stepped(fc.constant("*")), weight: 4 },
    ...[fc.constantFrom("*", ...names), value.map(String), range, stepped(range)],
  );
  return fc.array(item, { minLength: 1, maxLength: 3 }).map((items) => items.join(","));
}

const crons = fc
  .tuple(
    fc.constantFrom("0", "*/60"),
    fc.constantFrom("17", "*/24"),
    dayField(1, 31),
    fc.constantFrom("*", "*/2", "JAN-mar"),
    dayField(0, 7, ["MON", "fri-SUN"]),
  )
  .map((fields) => fields.join(" "));

/** 0.1.0 left the days to croner's defaults. */
function releasedTimes(cron: string): number[] {
  return new Cron(cron, { utcOffset: 0 }).nextRuns(FIRINGS, new Date(FROM)).map(Number);
}

function timesNow(cron: string): number[] {
  return timetableOf({ cron, timeZone: "UTC", startTime: null, endTime: null }).upcoming(FROM, FIRINGS);
}

test.runIf(requiresPostgres())("every schedule of 0.1.0 keeps its firing days", async () => {
  const seed = Date.now();
  const before = fc.sample(crons, { seed, numRuns: 300 });
  const { databaseUrl: url } = await loadIntoPostgres(dump);
  await query(
    url,
    `insert into schedule select (jsonb_populate_record(s, jsonb_build_object(
        'id', 'x' || (1000 + place), 'cron', text, 'request_key', null))).*
      from (select s from schedule s limit 1) one, unnest($1::text[]) with ordinality c (text, place)`,
    [before],
  );
  await open({ url });
  const after = await query<{ cron: string }>(url, "select cron from schedule where id like 'x%' order by id");
  expect(after).toHaveLength(before.length);
  for (const [at, { cron }] of after.entries())
    expect(timesNow(cronOf(cron, "cron")), `${before[at]}, seed ${seed}`).toEqual(releasedTimes(before[at]));
  expect(before.some((cron) => String(timesNow(cron)) !== String(releasedTimes(cron)))).toBe(true);
});

test.runIf(requiresPostgres())("a pending approval of 0.1.0 makes the schedule whose times it showed", async () => {
  const storage = await loadIntoPostgres(dump);
  const { approvalId } = keepsakes;
  const cron = " 0\t17\u00a0*/2\v*  */3\n";
  const input = { cron: "0 17 */2 * 1" };
  await query(
    storage.databaseUrl,
    "update approval set arguments = $2, summary = jsonb_set(summary, '{1}', to_jsonb($3::text)) where id = $1",
    [
      approvalId,
      JSON.stringify({ allow_overlap: true, cron, input, required_capabilities: ["job:pending"] }),
      `It dispatches a task at the times of ${exactly(cron)} in "UTC", with no end.`,
    ],
  );
  const { approvals, triggers } = adminOf(await serveDump(storage));
  const { approval } = await approvals.decideApproval({ approvalId, approve: true });
  expect(approval?.summary[1]).toContain(exactly(" 0\t17\u00a01-31/2\v*  0-6/3\n"));
  expect((await triggers.listSchedules({})).schedules.at(-1)).toMatchObject({ cron: "0 17 1-31/2 * 0-6/3", input });
});

test.runIf(requiresPostgres())("a request id never answers an expression with a schedule of other days", async () => {
  const storage = await loadIntoPostgres(dump);
  await query(storage.databaseUrl, "update schedule set cron = '0 17 */1 * 1-5' where request_key is not null");
  const { triggers } = adminOf(await serveDump(storage));
  const schedule = (await triggers.listSchedules({})).schedules.find(({ cron }) => cron === "0 17 1-31/1 * 1-5");
  expect((await triggers.createSchedule({ schedule, requestId: "yearly" })).schedule).toEqual(schedule);
  await expect(
    triggers.createSchedule({ schedule: { ...schedule, cron: "0 17 */1 * 1-5" }, requestId: "yearly" }),
  ).rejects.toThrow("another value of cron");
});
