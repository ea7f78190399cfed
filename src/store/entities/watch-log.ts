import { EntitySchema } from "@mikro-orm/core";
import { counter, flag, integer, primary, text, time } from "./columns.js";
import type { Stored } from "./namespaces.js";

/** A part of what one commit tells watchers. Every revision has at least one, so that a gap shows. */
interface WatchLogRow {
  revision: number;
  part: number;
  last: boolean;
  /** The starts of its turn's id and of the one before. */
  turn: string;
  previousTurn: string;
  createTime: number;
  /** It tells only of leases, waiters, tasks and deliveries, or of nothing. */
  routine: boolean;
  notices: string;
}

export const WatchLogEntity = new EntitySchema<Stored<WatchLogRow>>({
  name: "WatchLog",
  properties: {
    namespace: primary(text()),
    revision: primary(counter()),
    part: primary(integer()),
    last: flag(),
    turn: text(),
    previousTurn: text(),
    createTime: time(),
    routine: flag(),
    notices: text(),
  },
  indexes: [
    {
      name: "watch_log_rare",
      expression: 'create index "watch_log_rare" on "watch_log" ("namespace", "revision", "part") where not "routine"',
    },
  ],
});
