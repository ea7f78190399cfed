// `npm run migration -- add-labels` adds a migration with what the entities have gained since the last one.
// It needs no database server.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";

const log = pino({ level: "silent" });
const [title = ""] = process.argv.slice(2);
const listFiles = () =>
  readdirSync("migrations")
    .filter((file) => /^\d{4}-.*\.ts$/.test(file))
    .sort();

function fail(message) {
  console.error(message);
  process.exit(1);
}

async function difference(entities) {
  const { openDatabase } = await import("../dist/src/store/open.js");
  const dataDir = mkdtempSync(join(tmpdir(), "caproute-"));
  const database = await openDatabase({ dataDir }, entities, log);
  try {
    return await database.orm.schema.getUpdateSchemaSQL({ wrap: false });
  } finally {
    await database.close();
    rmSync(dataDir, { recursive: true });
  }
}

function writeMigration(stem, sql) {
  const statements = sql
    // MikroORM declares a generated primary key twice: on its column, and as a constraint.
    .replaceAll(" stored primary key ", " stored ")
    .split(/;\s*(?:\n|$)/)
    .filter((statement) => statement.trim() !== "");
  // With its content in its name, a migration that was redone is refused by a database that ran the earlier text.
  const name = `${stem}-${createHash("sha256").update(sql).digest("hex").slice(0, 8)}`;
  writeFileSync(
    `migrations/${stem}.ts`,
    `import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    ${statements.map((statement) => `this.addSql(${JSON.stringify(statement.trim())});`).join("\n")}
  }
}

export const migration = { name: "${name}", class: SchemaChange };
`,
  );
}

function writeIndex() {
  const files = listFiles();
  const alias = (file) => `migration${file.slice(0, 4)}`;
  writeFileSync(
    "migrations/index.ts",
    `// Written by \`npm run migration\`.
${files.map((file) => `import { migration as ${alias(file)} } from "./${file.replace(/ts$/, "js")}";`).join("\n")}

/** Every migration, oldest first. */
export const migrationsList = [${files.map(alias).join(", ")}];
`,
  );
}

if (!/^[a-z0-9-]+$/.test(title))
  fail("name the migration in lower-case words and hyphens: npm run migration -- add-labels");

// The file of a migration that is being redone may have been deleted.
writeIndex();
// Code that uses a new entity may not type-check yet, and tsc emits all the same.
spawnSync("tsc");
const { ENTITIES } = await import("../dist/src/store/entities/all.js");
const sql = await difference(ENTITIES);
if (sql.trim() === "") fail("the migrations already match the entities");
const stem = `${String(listFiles().length + 1).padStart(4, "0")}-${title}`;
writeMigration(stem, sql);
writeIndex();
execFileSync("biome", ["check", "--write", "migrations"]);
spawnSync("tsc");
console.log(`wrote migrations/${stem}.ts`);
