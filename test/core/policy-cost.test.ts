import { afterEach, expect, test, vi } from "vitest";
import { DAY, declare } from "../../bench/timeline.js";
import { dispatch } from "../../src/core/commands/tasks.js";
import { settleQueue } from "../../src/core/commands/waiting.js";
import { Buckets } from "../../src/core/fleet/buckets.js";
import { Draft } from "../../src/core/fleet/draft.js";
import { Fleet } from "../../src/core/fleet/fleet.js";
import { Partition } from "../../src/core/fleet/partition.js";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import type { PreferenceRow, QuotaRow } from "../../src/core/fleet/rows/policy.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { atOnce } from "../../src/core/slices.js";

const TENANTS = 40;

function cap(name: string, principals: string[], limit: number): QuotaRow {
  const unset = { capabilities: [], groups: [], label: null, unit: null, defaultCost: null, window: null };
  return { ...unset, name, principals, per: "PRINCIPAL", limit };
}

function canary(version: string, weight: number): PreferenceRow {
  const targets = [
    { group: "", version: "", weight: 9 },
    { group: "", version, weight },
  ];
  return { name: "canary", principals: [], capabilities: [], tiers: [{ targets, spillAfter: 0 }] };
}

function send(draft: Draft, principal: string): string | null {
  const route = { requirements: ["job:a"], principal, forTask: true } as const;
  const terms = { ttl: DAY, maxWait: DAY, waitForAgent: false, maxAttempts: 1, requestKey: null };
  return dispatch(draft, { ...terms, route, terms: { owner: principal } }).task.agent;
}

/** Each tenant has a task running, and one that waits at its cap. */
function cappedTenants(): Draft {
  const draft = new Draft(new Fleet(), { now: 0, salt: "", sequence: 0, replica: "", limits: DEFAULT_LIMITS });
  draft.put("rule", ALLOW_ALL);
  draft.put("preference", canary("2", 1));
  for (let n = 0; n < TENANTS; n++) {
    declare(draft, { name: `agent-${n}`, version: `v${n}`, capabilities: ["job:*"], capacity: 4 });
    draft.put("quota", cap(`cap-${n}`, [`user:${n}`], 1));
  }
  for (let n = 0; n < 2 * TENANTS; n++) send(draft, `user:${n % TENANTS}`);
  atOnce(settleQueue(draft));
  return draft;
}

afterEach(() => void vi.restoreAllMocks());

test("a changed quota has only the waiters that it covers tried again", () => {
  const draft = cappedTenants();
  const failures = vi.spyOn(Buckets.prototype, "file");
  draft.put("quota", cap("cap-1", ["user:1"], 2));
  draft.put("quota", cap("cap-2", ["user:other"], 1));
  draft.remove("quota", "cap-3");
  atOnce(settleQueue(draft));
  expect(draft.fleet.queue.waiters.size).toBe(TENANTS - 3);
  expect(failures).not.toHaveBeenCalled();
});

test("agents are sorted into cohorts again for a new target, but not for new weights or a tenant's quota", () => {
  const draft = cappedTenants();
  const sorted = vi.spyOn(Partition.prototype, "add");
  draft.put("preference", canary("2", 5));
  draft.put("quota", cap("new", ["user:new"], 1));
  send(draft, "user:new");
  expect(sorted).not.toHaveBeenCalled();

  draft.put("preference", canary("v7", 1_000_000));
  expect([send(draft, "user:a"), send(draft, "user:b")]).toContain("agent-7");
});
