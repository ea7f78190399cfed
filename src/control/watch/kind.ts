import type { Role } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { LeaseRow, TaskRow } from "../../core/fleet/rows/work.js";
import type { Notice } from "../../store/watch-log/notice.js";

/** Copies of the leases and tasks that some notices name, each no older than the notice needs. */
export interface WorkRows {
  readonly lease: ReadonlyMap<string, LeaseRow>;
  readonly task: ReadonlyMap<string, TaskRow>;
}

export interface Viewing {
  readonly context: Context;
  readonly asker: Asker;
  readonly rows: WorkRows;
}

/** A resource's message; or null if it is gone; or undefined if the caller may not know of the change. */
export type Shown = object | null | undefined;

/** Says that a notice needs a row, and whether the copy that memory has will do. */
export type Need = <Table extends keyof WorkRows>(
  table: Table,
  id: string,
  suffices: (row: Table extends "lease" ? LeaseRow : TaskRow) => boolean,
) => void;

/** How one kind of notice becomes what a watcher sees. What it shows an ADMIN or VIEWER may depend only on the role. */
export interface Kind<Value = never> {
  readonly readers: readonly Role[];
  needs?(notice: Notice<Value>, need: Need): void;
  /** One answer for each notice. */
  show(notices: readonly Notice<Value>[], viewing: Viewing): Shown[] | Promise<Shown[]>;
}

/** A kind whose notices hold all that is shown. */
export function plainKind<Value>(
  readers: readonly Role[],
  message: (value: Value, name: string, viewing: Viewing) => object,
): Kind<Value> {
  return {
    readers,
    show: (notices, viewing) =>
      notices.map(([, action, name, value]) => (action === "-" ? null : message(value as Value, name, viewing))),
  };
}
