import type { EntityMetadata, EntitySchema } from "@mikro-orm/core";
import type { MikroORM } from "@mikro-orm/postgresql";
import { fromMillis, literal, toMillis } from "./sql.js";

interface Column {
  readonly property: string;
  readonly name: string;
  readonly type: string;
}

/**
 * Statements that read or write many rows of one namespace at once, derived from an entity's metadata. The unit of
 * work would cost a turn a round trip for each table, where these all travel together. Rows to write are given
 * as `json`: an SQL expression for an array of them.
 */
export class BulkTable {
  readonly name: string;
  /** The property that, with the namespace, identifies a row. */
  readonly key: string;
  readonly #columns: Column[];
  readonly #selection: string;

  constructor(meta: EntityMetadata) {
    this.name = `"${meta.tableName}"`;
    this.key = meta.primaryKeys.find((key) => key !== "namespace" && !meta.properties[key]?.generated) ?? "name";
    this.#columns = meta.props
      .filter((prop) => prop.name !== "namespace" && !prop.generated)
      .map((prop) => ({ property: prop.name, name: `"${prop.fieldNames[0]}"`, type: prop.columnTypes[0] ?? "text" }));
    this.#selection = this.#columns.map((column) => `${readable(column)} as "${column.property}"`).join(", ");
  }

  /** Selects rows in the shape that memory holds. The table goes by `t` in the condition. */
  select(namespace: string, condition = "true"): string {
    return `select ${this.#selection} from ${this.name} t where t.namespace = ${literal(namespace)} and ${condition}`;
  }

  /** Selects by a text property that has an index, with one probe for each value whatever the statistics say. */
  lookUp(namespace: string, property: string, values: string, reading: "rows" | "presence"): string {
    const own = `t.namespace = ${literal(namespace)}`;
    const [inside, outside] = property === this.key ? [own, "true"] : ["true", own];
    const [read, kept] = reading === "rows" ? ["*", this.#selection] : ["namespace", ""];
    const probe = `select ${read} from ${this.name} t where t.${this.#column(property).name} = v and ${inside} offset 0`;
    return `select ${kept} from unnest(${values}) v, lateral (${probe}) t where ${outside}`;
  }

  insert(namespace: string, json: string): string {
    const names = this.#columns.map((column) => column.name).join(", ");
    const values = this.#columns.map(writable).join(", ");
    const source = records(json, this.#columns);
    return `insert into ${this.name} (namespace, ${names}) select ${literal(namespace)}, ${values} from ${source}`;
  }

  upsert(namespace: string, json: string): string {
    const key = this.#column(this.key);
    const changes = this.#columns.filter((column) => column !== key).map(({ name }) => `${name} = excluded.${name}`);
    return `${this.insert(namespace, json)} on conflict (namespace, ${key.name}) do update set ${changes.join(", ")}`;
  }

  /** Sets the given properties, which every record of `json` holds beside the key. */
  update(namespace: string, json: string, properties: readonly string[]): string {
    const columns = this.#columns.filter(({ property }) => property !== this.key && properties.includes(property));
    const changes = columns.map((column) => `${column.name} = ${writable(column)}`).join(", ");
    return `update ${this.name} t set ${changes} from ${this.#byKey(namespace, json, columns)}`;
  }

  delete(namespace: string, json: string): string {
    return `delete from ${this.name} t using ${this.#byKey(namespace, json, [])}`;
  }

  /** Whether any of the properties but the key is stored in this table. */
  storesAnyOf(properties: readonly string[]): boolean {
    return this.#columns.some(({ property }) => property !== this.key && properties.includes(property));
  }

  // `offset 0` hides the namespace from the planner, which would scan all of one that its statistics call small.
  #byKey(namespace: string, json: string, columns: readonly Column[]): string {
    const key = this.#column(this.key);
    const source = `select ${literal(namespace)}::text as namespace, * from ${records(json, [key, ...columns])} offset 0`;
    return `(${source}) x where t.namespace = x.namespace and t.${key.name} = x."${key.property}"`;
  }

  #column(property: string): Column {
    const column = this.#columns.find((candidate) => candidate.property === property);
    if (!column) throw new Error(`table ${this.name} has no property ${property}`);
    return column;
  }
}

function readable({ name, type }: Column): string {
  if (type === "timestamptz") return toMillis(`t.${name}`);
  return type === "bigint" ? `t.${name}::float8` : `t.${name}`;
}

function writable({ property, type }: Column): string {
  return type === "timestamptz" ? fromMillis(`x."${property}"`) : `x."${property}"`;
}

function records(json: string, columns: readonly Column[]): string {
  const shape = columns.map(({ property, type }) => `"${property}" ${type === "timestamptz" ? "float8" : type}`);
  return `json_to_recordset(${json}) as x(${shape.join(", ")})`;
}

export type BulkTables = (entity: EntitySchema) => BulkTable;

export function bulkTables(orm: MikroORM): BulkTables {
  const tables = new Map<EntitySchema, BulkTable>();
  return (entity) => {
    const table = tables.get(entity) ?? new BulkTable(orm.getMetadata().get(entity.meta.className));
    tables.set(entity, table);
    return table;
  };
}
