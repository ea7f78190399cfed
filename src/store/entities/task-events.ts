// What attempts say while they run. No turn writes these tables, memory never holds them, and they go when the task does.
import { EntitySchema } from "@mikro-orm/core";
import { integer, orderedText, primary, text } from "./columns.js";
import type { Stored } from "./namespaces.js";

/** Some events of one attempt that were appended together. */
interface EventsRow {
  readonly taskId: string;
  readonly leaseId: string;
  /** The number of the last of them within the attempt, from 1. */
  readonly last: number;
  readonly attempt: number;
  /** The group that emitted them, which decides who may read them. */
  readonly group: string;
  /** The size of the attempt's events up to `last`. */
  readonly totalBytes: number;
  /** JSON, one event a line. */
  readonly lines: string;
}

interface CheckpointRow {
  /** The task. */
  readonly id: string;
  readonly leaseId: string;
  /** Orders the checkpoints of one lease. */
  readonly number: number;
  /** JSON. */
  readonly value: string;
}

export const TaskEventsEntity = new EntitySchema<Stored<EventsRow>>({
  name: "TaskEvents",
  properties: {
    namespace: primary(text()),
    taskId: primary(orderedText()),
    leaseId: primary(orderedText()),
    last: primary(integer()),
    attempt: integer(),
    group: text(),
    totalBytes: integer(),
    lines: text(),
  },
});

export const CheckpointEntity = new EntitySchema<Stored<CheckpointRow>>({
  name: "TaskCheckpoint",
  properties: {
    namespace: primary(text()),
    id: primary(orderedText()),
    leaseId: text(),
    number: integer(),
    value: text(),
  },
});
