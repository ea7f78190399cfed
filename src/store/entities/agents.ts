import { EntitySchema } from "@mikro-orm/core";
import type {
  AgentRow,
  GroupSwitchRow,
  HeartbeatRow,
  LastLeaseRow,
  ScorecardRow,
  StreamsRow,
} from "../../core/fleet/rows/agents.js";
import {
  counter,
  flag,
  inNamespace,
  integer,
  json,
  optional,
  orderedText,
  primary,
  reference,
  text,
  time,
} from "./columns.js";
import type { Stored } from "./namespaces.js";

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
export const LastLeaseMarkEntity = new EntitySchema<Stored<{ leaseId: string }>>({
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
