import { EntitySchema } from "@mikro-orm/core";
import { counter, optional, primary, text, time } from "./columns.js";

/** A row as the database holds it. */
export type Stored<Row> = Row & { namespace: string };

/** A namespace's lock, and where its turns stand. */
interface NamespaceRow {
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
