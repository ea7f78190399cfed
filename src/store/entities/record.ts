import { EntitySchema } from "@mikro-orm/core";
import type { Difference } from "../../core/fleet/difference.js";
import type { Route, Terms } from "../../core/fleet/rows/request.js";
import type { Rows, Table, UnrecordedTable } from "../../core/fleet/rows/tables.js";
import { flag, integer, json, optional, orderedText, primary, text, time } from "./columns.js";
import type { Stored } from "./namespaces.js";

/** The fleet's tables that hold standard resources: all that are recorded, except those with an entry of their own. */
export type ResourceTable = Exclude<Table, UnrecordedTable | "agent" | "groupSwitch" | "scorecard">;

export type RecordedTable = "agent" | "groupSwitch" | ResourceTable;

export interface RecordedChange extends Difference {
  readonly table:
    | RecordedTable
    | "ejection"
    | "token"
    | "binding"
    | "workload"
    | "workflow"
    | "connection"
    | "event_type"
    | "schedule"
    | "subscription";
  readonly name: string;
  /** An agent's group. */
  readonly group?: string;
  /** A row of the fleet as it was, from which drift finds the change that broke a route. */
  readonly before: Rows[RecordedTable] | null;
}

/** A refusal or a change. Grants are not copied here: their leases are their record, and their ids sort with these. */
export interface DecisionRow {
  readonly id: string;
  readonly kind: "REFUSAL" | "CHANGE";
  readonly createTime: number;
  readonly lastTime: number;
  readonly count: number;
  readonly actor: string;
  readonly outcome: "BUSY" | "UNROUTABLE" | null;
  readonly retryable: boolean;
  readonly route: Route | null;
  /** What else a refusal can depend on. */
  readonly terms: Pick<Terms, "labels" | "priority"> | null;
  readonly reason: string;
  readonly taskId: string | null;
  readonly traceparent: string | null;
  readonly change: RecordedChange | null;
}

export const DecisionEntity = new EntitySchema<Stored<DecisionRow>>({
  name: "Decision",
  properties: {
    namespace: primary(text()),
    id: primary(orderedText()),
    kind: text(),
    createTime: time(),
    lastTime: time(),
    count: integer(),
    actor: text(),
    outcome: optional(text()),
    retryable: flag(),
    route: optional(json()),
    terms: optional(json()),
    reason: text(),
    taskId: optional(text()),
    traceparent: optional(text()),
    change: optional(json()),
  },
  indexes: [
    {
      // Changes are few among the refusals, and drift reads only them.
      name: "decision_change",
      expression: `create index "decision_change" on "decision" ("namespace", "id") where "kind" = 'CHANGE'`,
    },
  ],
});

/** A kind of request that was seen, and how it fared: one row however often, so that rare work is not crowded out. */
export interface SeenRouteRow {
  readonly id: string;
  readonly route: Route;
  /** It was granted, or lacked only a slot. */
  readonly routable: boolean;
  /** Up to a few minutes before it was last seen. */
  readonly seenTime: number;
}

export const SeenRouteEntity = new EntitySchema<Stored<SeenRouteRow>>({
  name: "SeenRoute",
  properties: {
    namespace: primary(text()),
    id: primary(text()),
    route: json(),
    routable: flag(),
    seenTime: time(),
  },
  indexes: [
    {
      name: "seen_route_latest",
      expression: 'create index "seen_route_latest" on "seen_route" ("routable", "namespace", "seen_time", "id" desc)',
    },
  ],
});
