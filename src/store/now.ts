import type { Database } from "./database.js";
import { toMillis } from "./sql.js";

/** The clock that turns go by. */
export async function databaseNow(database: Database): Promise<number> {
  const [result] = await database.withSession((session) => session.run(`select ${toMillis("now()")} as now`));
  return Number(result?.rows[0]?.now);
}
