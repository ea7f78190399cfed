import { Gauge, type Registry } from "prom-client";
import type { Context } from "../../api/context.js";
import { ifPrompt } from "./patience.js";

const OLDEST = `select coalesce(date_part('epoch', clock_timestamp() - min(xact_start)), 0) as seconds
  from pg_stat_activity
  where datname = current_database() and backend_type = 'client backend' and pid <> pg_backend_pid()`;

/** An old transaction keeps dead rows in the indexes that every grant reads. Returns what refreshes the gauge. */
export function oldestTransactionSeries(
  { database, engine }: Pick<Context, "database" | "engine">,
  registry: Registry,
): () => Promise<void> {
  const gauge = new Gauge({
    name: "caproute_database_oldest_transaction_seconds",
    help: "Age of the oldest open transaction in the database.",
    registers: [registry],
  });
  return async () => {
    const rows = engine.ready ? await ifPrompt(database.forJob("metrics").query(OLDEST)) : undefined;
    const seconds = rows?.[0]?.seconds;
    if (typeof seconds === "number") gauge.set(seconds);
    else gauge.remove();
  };
}
