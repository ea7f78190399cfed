import type { EntitySchema } from "@mikro-orm/core";
import { HeartbeatEntity } from "./agents.js";
import { AgentChoiceEntity } from "./catalog.js";
import { PayloadEntity } from "./payloads.js";
import { DecisionEntity, SeenRouteEntity } from "./record.js";
import { DeliveryEntity, KeptInputEntity, ScheduleStatusEntity } from "./triggers.js";
import { TaskEntity } from "./work.js";

/**
 * The tables that say what turns did. A turn writes them beside the fleet's, and memory never holds them. The ORM only
 * reads them: a row that both wrote could leave a transaction and a turn waiting for each other.
 */
export const HISTORY_ENTITIES = {
  heartbeat: HeartbeatEntity,
  payload: PayloadEntity,
  decision: DecisionEntity,
  seenRoute: SeenRouteEntity,
  agentChoice: AgentChoiceEntity,
  endedTask: TaskEntity,
  delivery: DeliveryEntity,
  keptInput: KeptInputEntity,
  scheduleStatus: ScheduleStatusEntity,
};

export type HistoryTable = keyof typeof HISTORY_ENTITIES;

export type HistoryRow<Table extends HistoryTable> =
  (typeof HISTORY_ENTITIES)[Table] extends EntitySchema<infer Row, infer _> ? Omit<Row, "namespace"> : never;

/** Adds rows to the commit of a turn. */
export interface HistoryWriter {
  insert<Table extends HistoryTable>(table: Table, row: HistoryRow<Table>): void;
  upsert<Table extends HistoryTable>(table: Table, row: HistoryRow<Table>): void;
  /** Passes over a row that does not exist. */
  update<Table extends HistoryTable>(table: Table, key: string, changes: Partial<HistoryRow<Table>>): void;
  delete(table: HistoryTable, key: string): void;
}
