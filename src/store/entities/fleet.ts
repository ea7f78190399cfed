import { EntitySchema } from "@mikro-orm/core";
import type {
  AgentRow,
  ChargeRow,
  ExecutorRow,
  GroupSwitchRow,
  HeartbeatRow,
  LastLeaseRow,
  LeaseRow,
  PreferenceRow,
  QuotaRow,
  RuleRow,
  ScorecardRow,
  SettingRow,
  SplitRow,
  StreamsRow,
  Table,
  TaskRow,
  WaiterRow,
} from "../../core/fleet/rows.js";
import {
  amount,
  counter,
  flag,
  inNamespace,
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

/** A row as the database holds it. */
export type Stored<Row> = Row & { namespace: string };

/** A namespace's lock, and where its turns stand. */
export interface NamespaceRow {
  name: string;
  revision: number;
  /** Random for each revision: after a failover, one revision number can have two histories. */
  turnId: string;
  /** The last number handed out as a fencing token, an arrival or an id. */
  sequence: number;
  /** When its last turn was, which is the floor of its clock. */
  turnTime: number;
  /** When a turn must next run though nobody calls. Null if nothing is pending. */
  dueTime: number | null;
  /** No heartbeat runs out before this. */
  heartbeatDueTime: number | null;
}

export const NamespaceEntity = new EntitySchema<NamespaceRow>({
  name: "Namespace",
  properties: {
    name: primary(text()),
    revision: counter(),
    turnId: text(),
    sequence: counter(),
    turnTime: time(),
    dueTime: optional(time()),
    heartbeatDueTime: optional(time()),
  },
});

export interface LogEntryRow {
  revision: number;
  turnId: string;
  previousTurnId: string;
  createTime: number;
  changes: string;
}

export const ChangeLogEntity = new EntitySchema<Stored<LogEntryRow>>({
  name: "ChangeLog",
  properties: {
    namespace: primary(text()),
    revision: primary(counter()),
    turnId: text(),
    previousTurnId: text(),
    createTime: time(),
    changes: text(),
  },
});

export interface ReplicaRow {
  id: string;
  seenTime: number;
  /** When it last could have written a turn. The latest of all is when an outage began. */
  writableTime: number | null;
  /** Since when it has had renewals waiting, if it is behind. */
  backlogTime: number | null;
  /** The fingerprints of its ring, with spaces between. */
  secretKeys: string | null;
}

export const ReplicaEntity = new EntitySchema<ReplicaRow>({
  name: "Replica",
  properties: {
    id: primary(text()),
    seenTime: time(),
    writableTime: optional(time()),
    backlogTime: optional(time()),
    secretKeys: optional(text()),
  },
});

/** The latest time for which a namespace could not be written; or with an empty name, none could. */
export const OutageEntity = new EntitySchema<Stored<{ startTime: number; endTime: number }>>({
  name: "Outage",
  properties: { namespace: primary(text()), startTime: time(), endTime: time() },
});

export const SettingEntity = new EntitySchema<Stored<SettingRow>>({
  name: "Setting",
  properties: { namespace: inNamespace(), name: primary(text()), value: text() },
});

export const RuleEntity = new EntitySchema<Stored<RuleRow>>({
  name: "Rule",
  properties: {
    namespace: inNamespace(),
    name: primary(text()),
    effect: text(),
    principals: json(),
    capabilities: json(),
    groups: json(),
  },
});

export const ExecutorEntity = new EntitySchema<Stored<ExecutorRow>>({
  name: "Executor",
  properties: {
    namespace: inNamespace(),
    name: primary(text()),
    remote: flag(),
    credentials: json(),
    settingsUrl: text(),
  },
});

export const QuotaEntity = new EntitySchema<Stored<QuotaRow>>({
  name: "Quota",
  properties: {
    namespace: inNamespace(),
    name: primary(text()),
    principals: json(),
    capabilities: json(),
    groups: json(),
    per: optional(text()),
    label: optional(text()),
    unit: optional(text()),
    defaultCost: optional(amount()),
    limit: amount(),
    window: optional(counter()),
  },
});

/** It has no foreign key, whose check would add to every grant that a quota counts. */
export const ChargeEntity = new EntitySchema<Stored<ChargeRow>>({
  name: "Charge",
  properties: {
    namespace: primary(text()),
    id: primary(orderedText()),
    meter: text(),
    key: text(),
    millionths: amount(),
    createTime: time(),
    expireTime: time(),
    window: counter(),
    tokenId: optional(text()),
  },
});

export const PreferenceEntity = new EntitySchema<Stored<PreferenceRow>>({
  name: "Preference",
  properties: {
    namespace: inNamespace(),
    name: primary(text()),
    principals: json(),
    capabilities: json(),
    tiers: json(),
  },
});

export const SplitEntity = new EntitySchema<Stored<SplitRow>>({
  name: "Split",
  properties: { namespace: inNamespace(), preference: primary(text()), count: counter() },
});

export const GroupSwitchEntity = new EntitySchema<Stored<GroupSwitchRow>>({
  name: "GroupSwitch",
  properties: {
    namespace: inNamespace(),
    name: primary(text()),
    disabled: flag(),
    draining: flag(),
    setByFile: optional(json()),
  },
});

export const AgentEntity = new EntitySchema<Stored<Omit<AgentRow, "capabilities">> & { id: string }>({
  name: "Agent",
  properties: {
    id: { ...primary(text()), generated: "(((namespace || '/'::text) || name)) stored" },
    namespace: { ...reference("Namespace", "namespace"), updateRule: "no action" },
    name: text(),
    group: text(),
    description: text(),
    version: text(),
    endpoint: text(),
    endpointBinding: { ...text(), default: "" },
    endpointTenant: { ...text(), default: "" },
    details: optional(json()),
    capacity: integer(),
    acceptsTasks: flag(),
    credentials: json(),
    source: text(),
    registrationId: optional(text()),
    processId: optional(text()),
    heartbeatTtl: optional(integer()),
    offlineTime: optional(time()),
    downCapabilities: json(),
    selfDraining: flag(),
    stuckHandlers: { ...integer(), default: 0 },
    streamClosed: { ...flag(), default: false },
    disabled: flag(),
    draining: flag(),
    setByFile: optional(json()),
  },
  uniques: [{ properties: ["namespace", "name"] }],
});

export const AgentCapabilityEntity = new EntitySchema<{ agent: string; capability: string }>({
  name: "AgentCapability",
  properties: { agent: primary(reference("Agent", "agent_id")), capability: primary(text()) },
});

export const HeartbeatEntity = new EntitySchema<Stored<HeartbeatRow>>({
  name: "Heartbeat",
  properties: { namespace: inNamespace(), agent: primary(text()), expireTime: time(), graced: flag() },
});

export const LastLeaseEntity = new EntitySchema<Stored<LastLeaseRow>>({
  name: "LastLease",
  properties: { namespace: inNamespace(), agent: primary(text()), fencingToken: counter() },
});

/** Up to this lease, a namespace's history has been counted into `last_lease`. */
const LastLeaseMarkEntity = new EntitySchema<Stored<{ leaseId: string }>>({
  name: "LastLeaseMark",
  properties: { namespace: inNamespace(), leaseId: orderedText() },
});

export const StreamsEntity = new EntitySchema<Stored<StreamsRow>>({
  name: "AgentStreams",
  properties: { namespace: inNamespace(), agent: primary(text()), open: json(), sentThrough: counter() },
});

export const ScorecardEntity = new EntitySchema<Stored<ScorecardRow>>({
  name: "Scorecard",
  properties: {
    namespace: inNamespace(),
    id: primary(text()),
    agent: text(),
    group: text(),
    patterns: json(),
    caller: optional(text()),
    results: json(),
    failureTime: time(),
    streakTime: time(),
    outageTime: time(),
    pauses: integer(),
    ejection: optional(json()),
    endReason: optional(text()),
  },
});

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

/** Where each table of the fleet is stored. */
export const FLEET_ENTITIES: Record<Table, EntitySchema> = {
  setting: SettingEntity,
  rule: RuleEntity,
  executor: ExecutorEntity,
  quota: QuotaEntity,
  preference: PreferenceEntity,
  split: SplitEntity,
  charge: ChargeEntity,
  groupSwitch: GroupSwitchEntity,
  agent: AgentEntity,
  lastLease: LastLeaseEntity,
  streams: StreamsEntity,
  scorecard: ScorecardEntity,
  lease: LeaseEntity,
  waiter: WaiterEntity,
  task: TaskEntity,
};

export const TURN_ENTITIES: EntitySchema[] = [
  NamespaceEntity,
  ChangeLogEntity,
  ReplicaEntity,
  OutageEntity,
  HeartbeatEntity,
  AgentCapabilityEntity,
  LastLeaseMarkEntity,
  ...Object.values(FLEET_ENTITIES),
];
