import type { SqlLane } from "./database.js";
import { toMillis } from "./sql.js";

/** The clock that turns go by. */
export async function databaseNow(database: SqlLane): Promise<number> {
  const [row] = await database.query(`select ${toMillis("now()")} as now`);
  return Number(row?.now);
}
