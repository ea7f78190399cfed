import type { Logger } from "pino";
import type { Limits } from "../core/limits.js";
import type { BulkTables } from "../store/bulk-table.js";
import type { Database } from "../store/database.js";
import type { DatabaseClock } from "./clock.js";
import type { Observer } from "./command.js";

/** What every turn of one replica shares. */
export interface Store {
  readonly database: Database;
  readonly tables: BulkTables;
  /** This replica's id, new at every start. */
  readonly replica: string;
  readonly clock: DatabaseClock;
  readonly limits: Limits;
  readonly log: Logger;
  readonly observers: Observer[];
}
