import { pino } from "pino";
import { onTestFinished } from "vitest";
import type { Database } from "../../src/store/database.js";
import { ENTITIES } from "../../src/store/entities/all.js";
import { type DatabaseLocation, openDatabase } from "../../src/store/open.js";

/** Opens a database until the end of the running test. */
export async function open(location: DatabaseLocation): Promise<Database> {
  const database = await openDatabase(location, ENTITIES, pino({ level: "silent" }));
  onTestFinished(() => database.close());
  return database;
}

/** The rows of the last statement. */
export async function rowsOf(database: Database, statements: string, timeoutMs?: number): Promise<unknown> {
  return (await database.withSession((session) => session.run(statements, timeoutMs))).at(-1)?.rows;
}
