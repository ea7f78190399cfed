import type { EntitySchema } from "@mikro-orm/core";
import type { MikroORM } from "@mikro-orm/postgresql";
import { keyProperty } from "../entities/columns.js";
import { fromMillis, toMillis } from "../sql.js";

interface Column {
  readonly property: string;
  readonly name: string;
  readonly type: string;
}

/** The commit function's rows for one table and kind of write, each beside its namespace `g.namespace`. */
const GROUPS = "jsonb_to_recordset(groups) g (namespace text, rows jsonb)";
const HELD = "g.namespace = any(held)";
/** The same as a list of `namespace` and `patch`, which is a row's key and the properties that change. */
export const PATCHES = `(select g.namespace, patch from ${GROUPS}, jsonb_array_elements(g.rows) patch where ${HELD})`;

/** The SQL that reads and writes an entity's rows in the shape that memory holds, made from MikroORM's metadata. */
export class TableSql {
  readonly name: string;
  readonly #columns: Column[];
  /** With the namespace, it identifies a row. */
  readonly #key: Column;

  /** `fields` leaves out the other properties. */
  constructor(orm: Pick<MikroORM, "getMetadata">, entity: EntitySchema, fields?: readonly string[]) {
    const meta = orm.getMetadata().get(entity.meta.className);
    this.name = `"${meta.tableName}"`;
    this.#columns = meta.props
      .filter((prop) => prop.name !== "namespace" && !prop.generated && (fields?.includes(prop.name) ?? true))
      .map((prop) => ({ property: prop.name, name: `"${prop.fieldNames[0]}"`, type: prop.columnTypes[0] ?? "text" }));
    this.#key = this.#columns.find(({ property }) => property === keyProperty(meta)) as Column;
  }

  /** The table goes by `t`. */
  get select(): string {
    const columns = this.#columns.map((column) => `${readable(column)} as "${column.property}"`);
    return `select ${columns.join(", ")} from ${this.name} t`;
  }

  /** About how large a row is once it is read. `#>` undoes the compression that `pg_column_size` would count in. */
  get bytes(): string {
    const sizes = this.#columns.map(({ name, type }) => {
      if (type === "jsonb") return `coalesce(pg_column_size(${name} #> '{}'), 0)`;
      return type.startsWith("text") ? `coalesce(octet_length(${name}), 0)` : "8";
    });
    return sizes.join(" + ");
  }

  get insert(): string {
    const shape = this.#columns.map(
      ({ property, type }) => `"${property}" ${type === "timestamptz" ? "float8" : type}`,
    );
    const values = this.#columns.map(({ property, type }) =>
      type === "timestamptz" ? fromMillis(`x."${property}"`) : `x."${property}"`,
    );
    return `insert into ${this.name} (namespace, ${this.#columns.map(({ name }) => name).join(", ")})
      select g.namespace, ${values.join(", ")} from ${GROUPS}, jsonb_to_recordset(g.rows) x (${shape.join(", ")})
      where ${HELD}`;
  }

  get upsert(): string {
    const changes = this.#changeable.map(({ name }) => `${name} = excluded.${name}`);
    return `${this.insert} on conflict (namespace, ${this.#key.name}) do update set ${changes.join(", ")}`;
  }

  get update(): string {
    const changes = this.#changeable.map(
      (column) =>
        `${column.name} = case when patch ? '${column.property}' then ${patched(column)} else t.${column.name} end`,
    );
    return `update ${this.name} t set ${changes.join(", ")} from ${this.#patchedRows}`;
  }

  get delete(): string {
    return `delete from ${this.name} t using ${this.#patchedRows}`;
  }

  get #changeable(): Column[] {
    return this.#columns.filter((column) => column !== this.#key);
  }

  /** `offset 0` leaves the planner one probe for each row. It would scan all of a namespace that its statistics call small. */
  get #patchedRows(): string {
    const probe = `select ctid from ${this.name} where namespace = p.namespace and ${this.#key.name} = ${patched(this.#key)}`;
    return `${PATCHES} p, lateral (${probe} offset 0) found where t.ctid = found.ctid`;
  }
}

function readable({ name, type }: Column): string {
  if (type === "timestamptz") return toMillis(`t.${name}`);
  return type === "bigint" ? `t.${name}::float8` : `t.${name}`;
}

function patched({ property, type }: Column): string {
  if (type === "jsonb") return `nullif(patch->'${property}', 'null')`;
  const text = `(patch->>'${property}')`;
  if (type === "timestamptz") return fromMillis(text);
  return type.startsWith("text") ? text : `${text}::${type}`;
}
