import type { Database, Session } from "./database.js";
import { entitiesInOrder } from "./entity-order.js";
import { requireNoData } from "./migrate.js";

const PAGE_ROWS = 1_000;
const PAGE_BYTES = 4 * 1024 * 1024;
const PATIENCE_MS = 10 * 60_000;

/** Rows travel as PostgreSQL's own text, which these settings make the same on both sides. */
const AS_TEXT = "set local datestyle = iso; set local timezone = gmt; set local statement_timeout = 0";

/** Is told how many of a table's rows have been copied so far. */
export type OnCopied = (table: string, rows: number) => void;

interface Table {
  readonly name: string;
  /** The columns that are not generated. */
  readonly writable: string;
}

function tablesOf({ orm }: Database): Table[] {
  return entitiesInOrder(orm.getMetadata()).map(({ tableName, props }) => {
    const columns = props.filter((prop) => !prop.generated).map((prop) => `"${prop.fieldNames[0]}"`);
    return { name: tableName, writable: columns.join(", ") };
  });
}

async function copyTable(from: Session, to: Session, { name, writable }: Table, onCopied?: OnCopied): Promise<number> {
  const [largest] = await from.run(`select max(octet_length(t::text)) as bytes from "${name}" t`, PATIENCE_MS);
  const size = Math.min(PAGE_ROWS, Math.ceil(PAGE_BYTES / Number(largest?.rows[0]?.bytes ?? 1)));
  await from.run(`declare source no scroll cursor for select t::text as row from "${name}" t`);
  for (let copied = 0; ; ) {
    const [page] = await from.run(`fetch ${size} from source`, PATIENCE_MS);
    const rows = page?.rows.map(({ row }) => String(row)) ?? [];
    const values = `select ${writable} from unnest($1::text[]::"${name}"[])`;
    await to.query(`insert into "${name}" (${writable}) ${values}`, [rows], PATIENCE_MS);
    copied += rows.length;
    onCopied?.(name, copied);
    if (rows.length === size) continue;
    await from.run("close source");
    return copied;
  }
}

/** Copies every row into a database that has none, in one commit, and answers with the count for each table. */
export function copyDatabase(
  source: Database,
  target: Database,
  beforeCommit: () => void,
  onCopied?: OnCopied,
): Promise<Map<string, number>> {
  const tables = tablesOf(source);
  return source.withSession((from) =>
    target.withSession(async (to) => {
      // The lock keeps out a replica that starts meanwhile, and would make the namespace `default`.
      await to.run(`begin; ${AS_TEXT}; lock table namespace`);
      await requireNoData(to);
      await from.run(`begin isolation level repeatable read read only; ${AS_TEXT}`);
      const counts = new Map<string, number>();
      for (const table of tables) counts.set(table.name, await copyTable(from, to, table, onCopied));
      await from.run("commit");
      await to.run(tables.map(({ name }) => `analyze "${name}"`).join(";"), PATIENCE_MS);
      beforeCommit();
      await to.run("commit", PATIENCE_MS);
      return counts;
    }),
  );
}
