import { EntitySchema } from "@mikro-orm/core";
import type { LeaseRow, TaskRow, WaiterRow } from "../../core/fleet/rows/work.js";
import {
  counter,
  flag,
  integer,
  json,
  listIndex,
  optional,
  orderedText,
  primary,
  reference,
  text,
  time,
} from "./columns.js";
import type { Stored } from "./namespaces.js";

// The keys by which a caller finds its own history.
export const LEASE_OWNER = `((namespace || '/' || (terms->>'owner')) collate "C")`;
/**
 * A task is filed under the one principal, agents apart, that owns it or a task above it. Where someone else than an
 * agent delegated there can be more, and it is filed under the empty name.
 */
export const TASK_OWNER = `((namespace || '/' || case when route->'chain' is null then terms->>'owner'
  when terms->>'owner' like 'agent:%' and not route @@ '$.chain[1 to last].taskOwner < "agent:" || $.chain[1 to last].taskOwner >= "agent;"'
  then coalesce(route->'chain'->0->>'taskOwner', terms->>'owner') else '' end) collate "C")`.replaceAll("\n ", "");

export const LeaseEntity = new EntitySchema<Stored<LeaseRow> & { activeAgent: string | null }>({
  name: "Lease",
  properties: {
    namespace: primary(text()),
    id: primary(orderedText()),
    state: text(),
    agent: text(),
    // History outlives an agent, but a live lease cannot: this key is set only while the lease is live.
    activeAgent: {
      ...optional(reference("Agent", "active_agent_id")),
      generated:
        "(CASE WHEN (state = 'ACTIVE'::text) THEN ((namespace || '/'::text) || agent) ELSE NULL::text END) stored",
      deleteRule: "no action",
      updateRule: "no action",
    },
    group: text(),
    slot: integer(),
    fencingToken: counter(),
    route: json(),
    terms: json(),
    matched: json(),
    reason: text(),
    endpoint: text(),
    ttl: integer(),
    createTime: time(),
    expireTime: time(),
    endTime: optional(time()),
    endCode: optional(text()),
    endReason: optional(text()),
    result: optional(text()),
    graced: flag(),
    requestKey: optional(text()),
    callId: optional(text()),
    awaitedBy: optional(json()),
  },
  indexes: [
    {
      // The second wall against a double booking, and the way to the live leases among the history.
      name: "lease_active_slot",
      expression:
        'create unique index "lease_active_slot" on "lease" ("active_agent_id", "slot") where "active_agent_id" is not null',
    },
    {
      name: "lease_request_key",
      expression: 'create index "lease_request_key" on "lease" ("request_key") where "request_key" is not null',
    },
    // Memory has the live leases, so a grant need not write to this.
    listIndex("lease_owner", "lease", LEASE_OWNER, "state <> 'ACTIVE'"),
  ],
});

export const WaiterEntity = new EntitySchema<Stored<WaiterRow>>({
  name: "Waiter",
  properties: {
    namespace: primary(text()),
    id: primary(text()),
    arrival: counter(),
    route: json(),
    terms: json(),
    ttl: integer(),
    createTime: time(),
    expireTime: time(),
    calls: json(),
    startTime: optional(time()),
    deadlock: optional(text()),
    claim: optional(json()),
  },
});

export const TaskEntity = new EntitySchema<Stored<TaskRow>>({
  name: "Task",
  properties: {
    namespace: primary(text()),
    id: primary(orderedText()),
    state: text(),
    arrival: counter(),
    rootId: text(),
    requestKey: optional(text()),
    requestHash: optional(text()),
    route: json(),
    terms: json(),
    ttl: integer(),
    maxWait: integer(),
    waitForAgent: flag(),
    maxAttempts: integer(),
    backoff: optional(json()),
    startTime: optional(time()),
    readyTime: optional(time()),
    retryOf: optional(text()),
    retriedBy: optional(text()),
    attempts: json(),
    outcome: text(),
    retryable: flag(),
    leaseId: optional(text()),
    agent: optional(text()),
    group: optional(text()),
    matched: json(),
    reason: text(),
    error: optional(text()),
    createTime: time(),
    endTime: optional(time()),
  },
  indexes: [
    // The usual condition would work out this long key twice for each write.
    listIndex("task_owner", "task", TASK_OWNER, "state <> ''"),
    // Most tasks are their own root, and the primary key finds those.
    listIndex("task_tree", "task", "root_id", 'root_id collate "C" <> id'),
    {
      name: "task_live",
      expression: 'create index "task_live" on "task" ("namespace", "id") where "end_time" is null',
    },
    {
      name: "task_request_key",
      expression: 'create index "task_request_key" on "task" ("request_key") where "request_key" is not null',
    },
    listIndex("task_request_id", "task", "request_hash"),
  ],
});
