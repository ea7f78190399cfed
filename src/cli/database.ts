import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Command, Option } from "commander";
import { examples } from "./arguments.js";
import { refuseClientOptions } from "./connection.js";
import { counted, printLines, printTable } from "./output.js";
import { chooseDatabaseUrl, type DatabaseFlags, databaseUrlSetting, dataDirSetting, wholeNumber } from "./settings.js";

/** More than a namespace hands out in a month, at the highest rate that was measured. */
const DEFAULT_ADVANCE = 100_000_000_000;

// Loaded on demand, so that the client commands do not pay for the server's libraries.
const maintenance = () => import("../server/maintenance.js");

async function move({ dataDir, databaseUrl }: DatabaseFlags & { databaseUrl: string }): Promise<void> {
  const counts = [...(await (await maintenance()).moveToPostgres(dataDir, databaseUrl))].filter(([, rows]) => rows > 0);
  printTable([["TABLE", "ROWS"], ...counts.map(([table, rows]) => [table, String(rows)]).sort()]);
  const total = counts.reduce((sum, [, rows]) => sum + rows, 0);
  printLines(`Moved ${counted(total, "row")}. Start the server with this database URL.`);
  const key = resolve(dataDir, "secret-key");
  if (existsSync(key)) printLines(`Give every replica the same secret key: --secret-key-file ${key}`);
}

async function advance(flags: DatabaseFlags & { by: number }, command: Command): Promise<void> {
  const url = chooseDatabaseUrl(command, flags);
  const location = url === undefined ? { dataDir: flags.dataDir } : { url };
  const reached = await (await maintenance()).advanceFencing(location, flags.by);
  printTable([["NAMESPACE", "NEW TOKENS ARE ABOVE"], ...Array.from(reached, ([name, last]) => [name, String(last)])]);
}

export function databaseCommand(): Command {
  const database = new Command("database")
    .summary("move or mend the stored data, with the server stopped")
    .description("Works on the stored data itself. Stop the server first.")
    .addHelpText("after", examples("database move --database-url postgres://HOST/caproute", "database advance-fencing"))
    .hook("preAction", refuseClientOptions);
  database
    .command("move")
    .description("copy everything in an embedded database to an empty PostgreSQL one, and retire the directory")
    .addOption(dataDirSetting())
    .addOption(databaseUrlSetting("the PostgreSQL database to move to").makeOptionMandatory())
    .action(move);
  database
    .command("advance-fencing")
    .description("after a restore, skip the fencing tokens that were handed out since the backup")
    .addOption(databaseUrlSetting())
    .addOption(dataDirSetting())
    .addOption(
      new Option("--by <count>", "how many to skip").argParser(wholeNumber(1, 2 ** 47)).default(DEFAULT_ADVANCE),
    )
    .action(advance);
  return database;
}
