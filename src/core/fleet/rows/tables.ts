// The rows that a decision reads. They are plain and never changed in place, so that one value can serve memory, the
// change log and the database. Times are milliseconds since the epoch, and durations are milliseconds.
import type { AgentRow, GroupSwitchRow, LastLeaseRow, ScorecardRow, StreamsRow } from "./agents.js";
import type { ChargeRow, ExecutorRow, PreferenceRow, QuotaRow, RuleRow, SettingRow, SplitRow } from "./policy.js";
import type { LeaseRow, TaskRow, WaiterRow } from "./work.js";

interface TableTraits {
  /**
   * Whose obstacles, load aside, a write can change: those of the agents or work that the row is about, or anyone's.
   * Kept refusals are dropped after either, and after "all" every waiter is tried again.
   */
  readonly affects: "none" | "own" | "all";
  /** Whether its changes are entries of the record. */
  readonly recorded: boolean;
}

function tableOf<Row>() {
  return <const Traits extends TableTraits & { readonly key: keyof Row }>(traits: Traits) =>
    traits as Traits & { readonly row?: Row };
}

/**
 * The tables held in memory, each before those that refer to it. For a new one, the compiler then asks for its place
 * in `Fleet`, its entity and, if it is recorded, its declaration as a resource.
 */
export const TABLE_TRAITS = {
  setting: tableOf<SettingRow>()({ key: "name", affects: "none", recorded: false }),
  rule: tableOf<RuleRow>()({ key: "name", affects: "all", recorded: true }),
  executor: tableOf<ExecutorRow>()({ key: "name", affects: "all", recorded: true }),
  quota: tableOf<QuotaRow>()({ key: "name", affects: "own", recorded: true }),
  preference: tableOf<PreferenceRow>()({ key: "name", affects: "own", recorded: true }),
  split: tableOf<SplitRow>()({ key: "preference", affects: "none", recorded: false }),
  charge: tableOf<ChargeRow>()({ key: "id", affects: "none", recorded: false }),
  groupSwitch: tableOf<GroupSwitchRow>()({ key: "name", affects: "own", recorded: true }),
  agent: tableOf<AgentRow>()({ key: "name", affects: "own", recorded: true }),
  lastLease: tableOf<LastLeaseRow>()({ key: "agent", affects: "none", recorded: false }),
  streams: tableOf<StreamsRow>()({ key: "agent", affects: "none", recorded: false }),
  // Most writes only count a result, so `Fleet` tells apart those that begin or end an ejection.
  scorecard: tableOf<ScorecardRow>()({ key: "id", affects: "none", recorded: true }),
  lease: tableOf<LeaseRow>()({ key: "id", affects: "none", recorded: false }),
  waiter: tableOf<WaiterRow>()({ key: "id", affects: "none", recorded: false }),
  task: tableOf<TaskRow>()({ key: "id", affects: "none", recorded: false }),
};

type Declared = typeof TABLE_TRAITS;

export type Table = keyof Declared;
export type Rows = { [T in Table]: NonNullable<Declared[T]["row"]> };
export type UnrecordedTable = { [T in Table]: Declared[T]["recorded"] extends true ? never : T }[Table];

export const TABLES = Object.keys(TABLE_TRAITS) as Table[];

export const KEYS = Object.fromEntries(TABLES.map((table) => [table, TABLE_TRAITS[table].key])) as {
  readonly [T in Table]: Declared[T]["key"];
};

export function keyOf<T extends Table>(table: T, row: Rows[T]): string {
  return (row as unknown as Record<string, string>)[KEYS[table]] as string;
}

/** One row written: new if `before` is null, and removed if `row` is. */
export type Change = { [T in Table]: { table: T; key: string; before: Rows[T] | null; row: Rows[T] | null } }[Table];
