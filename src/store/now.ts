import type { Database } from "./database.js";
import { toMillis } from "./sql.js";

/** The clock that turns go by. */
export async function databaseNow(database: Database): Promise<number> {
  const [row] = await database.query(`select ${toMillis("now()")} as now`);
  return Number(row?.now);
}
