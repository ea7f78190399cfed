import type { JsonValue } from "@bufbuild/protobuf";
import { EntitySchema } from "@mikro-orm/core";
import { flag, inNamespace, integer, json, listIndex, optional, orderedText, primary, text, time } from "./columns.js";
import type { Stored } from "./namespaces.js";

/** The terms of a Dispatch that a trigger states, normalised, with durations in milliseconds. Unset means the default. */
export interface TriggerTerms {
  readonly timeout?: number;
  readonly maxAttempts?: number;
  readonly initialBackoff?: number;
  readonly maxBackoff?: number;
  readonly ttl?: number;
  readonly maxWait?: number;
  readonly waitForAgent?: true;
  readonly priority?: number;
  readonly labels?: Readonly<Record<string, string>>;
  readonly delegationScope?: readonly string[];
  readonly preferredAgents?: readonly string[];
  readonly excludedAgents?: readonly string[];
  readonly executor?: string;
  readonly workflow?: string;
  readonly costs?: Readonly<Record<string, number>>;
  readonly affinityKey?: string;
}

/** What a schedule and a subscription share: the task to make, and on whose authority. */
export interface TriggerRow {
  /** Sorts in the order of creation. */
  readonly id: string;
  /** Null if it goes by its id. */
  readonly name: string | null;
  readonly requirements: readonly string[];
  readonly workloadId: string | null;
  readonly pin: string | null;
  readonly principal: string;
  readonly terms: TriggerTerms;
  readonly description: string;
  readonly paused: boolean;
  /** What paused it. Null for a pause that only resuming lifts, and while it runs. */
  readonly pausedBy: "PUT" | "FILE" | null;
  readonly creator: string;
  /** A Put or a fleet file has made or changed it, so it needs no token. */
  readonly namespaceOwned: boolean;
  /** Null for the admin token, under `--auth none`, and if it is the namespace's. */
  readonly tokenId: string | null;
  /** Those of the JWT that made it, as JSON text. */
  readonly claims: string | null;
  /** A hash of the `request_id` that made it, with its creator and namespace. */
  readonly requestKey: string | null;
  readonly createTime: number;
}

const triggerProperties = () => ({
  namespace: inNamespace(),
  id: primary(orderedText()),
  name: optional(text()),
  requirements: json(),
  workloadId: optional(text()),
  pin: optional(text()),
  principal: text(),
  terms: { ...json(), default: "{}" },
  description: text(),
  paused: flag(),
  pausedBy: optional(text()),
  creator: text(),
  namespaceOwned: { ...flag(), default: false },
  tokenId: optional(text()),
  claims: optional(text()),
  requestKey: optional(text()),
  createTime: time(),
});

/** A firing that made no task, or a task that ended FAILED or UNROUTABLE. */
export interface RunFailure {
  readonly time: number;
  readonly taskId: string | null;
  readonly error: string;
  /** The server paused the schedule for it. */
  readonly halted?: true;
}

export interface ScheduleRow extends TriggerRow {
  readonly cron: string;
  readonly timeZone: string;
  readonly startTime: number | null;
  readonly endTime: number | null;
  /** JSON text. */
  readonly input: string;
  readonly allowOverlap: boolean;
  /** Null while it is paused, and once it has ended. */
  readonly nextTime: number | null;
}

export const ScheduleEntity = new EntitySchema<Stored<ScheduleRow>>({
  name: "Schedule",
  properties: {
    ...triggerProperties(),
    cron: text(),
    timeZone: text(),
    startTime: optional(time()),
    endTime: optional(time()),
    input: text(),
    allowOverlap: flag(),
    nextTime: optional(time()),
  },
  indexes: [{ name: "schedule_next_time", properties: ["nextTime"] }],
  uniques: [
    { name: "schedule_request_key", properties: ["requestKey"] },
    { name: "schedule_name", properties: ["namespace", "name"] },
  ],
});

/** How a schedule's runs have gone. Turns write it, so it is apart from the schedule, which the ORM writes. */
export interface ScheduleStatusRow {
  /** Its schedule's, with which it is made and deleted. */
  readonly id: string;
  readonly lastTaskId: string | null;
  /** The firings that its last task has cost while it is unfinished. */
  readonly skips: number;
  /** The latest since `successTime`. It is kept here because the history of a rare schedule is pruned between runs. */
  readonly failure: RunFailure | null;
  readonly successTime: number | null;
}

export const ScheduleStatusEntity = new EntitySchema<Stored<ScheduleStatusRow>>({
  name: "ScheduleStatus",
  properties: {
    namespace: primary(text()),
    id: primary(orderedText()),
    lastTaskId: optional(text()),
    skips: integer(),
    failure: optional(json()),
    successTime: optional(time()),
  },
});

export type InputMapping = Readonly<Record<string, { readonly pointer: string } | { readonly literal: JsonValue }>>;

export interface SubscriptionRow extends TriggerRow {
  readonly connectionId: string;
  readonly eventType: string;
  readonly filter: Readonly<Record<string, string>>;
  readonly inputMapping: InputMapping;
}

export const SubscriptionEntity = new EntitySchema<Stored<SubscriptionRow>>({
  name: "Subscription",
  properties: { ...triggerProperties(), connectionId: text(), eventType: text(), filter: json(), inputMapping: json() },
  indexes: [{ name: "subscription_connection", properties: ["connectionId"] }],
  uniques: [
    { name: "subscription_request_key", properties: ["requestKey"] },
    { name: "subscription_name", properties: ["namespace", "name"] },
  ],
});

export interface DeliveryRow {
  /** Sorts in the order of firing. */
  readonly id: string;
  readonly triggerId: string;
  /** Its trigger's, kept so that it can be listed after the trigger is gone. */
  readonly creator: string;
  readonly outcome: "DISPATCHED" | "SKIPPED" | "FAILED";
  readonly taskId: string | null;
  readonly error: string | null;
  readonly scheduleTime: number | null;
  readonly eventId: string | null;
  /** Its subscription's. */
  readonly eventType: string | null;
  readonly createTime: number;
  readonly rerunTime: number | null;
}

export const DELIVERY_CREATOR = `((namespace || '/' || creator) collate "C")`;

export const DeliveryEntity = new EntitySchema<Stored<DeliveryRow>>({
  name: "Delivery",
  properties: {
    namespace: primary(text()),
    id: primary(orderedText()),
    triggerId: text(),
    creator: text(),
    outcome: text(),
    taskId: optional(text()),
    error: optional(text()),
    scheduleTime: optional(time()),
    eventId: optional(text()),
    eventType: optional(text()),
    createTime: time(),
    rerunTime: optional(time()),
  },
  indexes: [
    { name: "delivery_trigger", properties: ["triggerId", "id"] },
    listIndex("delivery_creator", "delivery", DELIVERY_CREATOR),
    {
      name: "delivery_failed_event",
      expression: `create index "delivery_failed_event" on "delivery" ("event_id") where "outcome" = 'FAILED'`,
    },
  ],
});

/** The input of the task that a subscription's delivery failed to make. It is kept for a rerun, and no call returns it. */
export interface KeptInputRow {
  /** Its delivery's, with which it is pruned. */
  readonly id: string;
  /** JSON text. */
  readonly input: string;
}

export const KeptInputEntity = new EntitySchema<Stored<KeptInputRow>>({
  name: "DeliveryInput",
  properties: { namespace: primary(text()), id: primary(orderedText()), input: text() },
});

/** One of an operator's own event types. */
export interface EventTypeRow {
  readonly name: string;
  readonly description: string;
  /** JSON text. */
  readonly sample: string;
}

export const EventTypeEntity = new EntitySchema<Stored<EventTypeRow>>({
  name: "EventType",
  properties: { namespace: inNamespace(), name: primary(orderedText()), description: text(), sample: text() },
});
