import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Command } from "commander";
import { examples } from "./shared/arguments.js";
import { refuseClientOptions } from "./shared/connection.js";
import { counted, printLines, printTable } from "./shared/output.js";
import { withProgress } from "./shared/progress.js";
import { type DatabaseFlags, databaseUrlSetting, dataDirSetting } from "./shared/settings.js";

// Loaded on demand, so that the client commands do not pay for the server's libraries.
const maintenance = () => import("../replica/maintenance.js");

async function move({ dataDir, databaseUrl: url }: DatabaseFlags & { databaseUrl: string }): Promise<void> {
  const { moveToPostgres, nameOf } = await maintenance();
  const moved = await withProgress("Opening the databases", (update) =>
    moveToPostgres(dataDir, url, (table, rows) => update(`Copying ${table}: ${counted(rows, "row")}`)),
  );
  const counts = [...moved].filter(([, rows]) => rows > 0);
  printTable([["TABLE", "ROWS"], ...counts.map(([table, rows]) => [table, String(rows)]).sort()]);
  const total = counts.reduce((sum, [, rows]) => sum + rows, 0);
  printLines(`Moved ${counted(total, "row")} to ${nameOf({ url })}.`);
  const key = resolve(dataDir, "secret-key");
  if (existsSync(key)) printLines(`Start every server on it with the same secret key: --secret-key-file ${key}`);
}

export function databaseCommand(): Command {
  const database = new Command("database")
    .summary("move the stored data, with the server stopped")
    .description("Works on the stored data itself. Stop the server first.")
    .addHelpText("after", examples("database move --database-url postgres://HOST/caproute"))
    .hook("preAction", refuseClientOptions);
  database
    .command("move")
    .description("copy everything in an embedded database to an empty PostgreSQL one, and retire the directory")
    .addOption(dataDirSetting())
    .addOption(databaseUrlSetting("the PostgreSQL database to move to").makeOptionMandatory())
    .action(move);
  return database;
}
