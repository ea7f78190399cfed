import { type EntityMetadata, Type } from "@mikro-orm/core";

/** A `timestamptz` column that rows hold as milliseconds since the epoch. */
class EpochMillis extends Type<number | null, Date | string | null> {
  override convertToDatabaseValue(value: number | null): Date | null {
    return value == null ? null : new Date(value);
  }

  override convertToJSValue(value: Date | string | null): number | null {
    return value == null ? null : new Date(value).getTime();
  }

  override getColumnType(): string {
    return "timestamptz";
  }

  compareAs(): string {
    return "number";
  }
}

/** A `bigint` column that rows hold as a number. Counters here stay below 2^53. */
class SafeInteger extends Type<number | null, string | number | null> {
  override convertToJSValue(value: string | number | null): number | null {
    return value == null ? null : Number(value);
  }

  override getColumnType(): string {
    return "bigint";
  }
}

// Property definitions for an EntitySchema. Each is a function because MikroORM fills in the object that it is given.
export const text = () => ({ type: "text" }) as const;
export const flag = () => ({ type: "boolean" }) as const;
export const integer = () => ({ type: "integer" }) as const;
export const counter = () => ({ type: SafeInteger }) as const;
export const amount = () => ({ type: "double" }) as const;
export const time = () => ({ type: EpochMillis }) as const;
export const json = () => ({ type: "json" }) as const;
export const optional = <T extends object>(property: T) => ({ ...property, nullable: true }) as const;
export const primary = <T extends object>(property: T) => ({ ...property, primary: true }) as const;

/** A foreign key that the row holds as the plain key, and that goes when its target does. */
export const reference = (entity: string, fieldName: string) =>
  ({ kind: "m:1", entity, fieldName, mapToPk: true, deleteRule: "cascade" }) as const;

/** The first part of the primary key of everything that belongs to a namespace. */
export const inNamespace = () => primary(reference("Namespace", "namespace"));

/** Text in byte order whatever the database's locale, for keys that are paged on. */
export const orderedText = () => ({
  type: "text",
  columnType: 'text collate "C"',
  ignoreSchemaChanges: ["type" as const],
});

/**
 * An index for the rows with one value of `key`, in the order of their ids. It must be partial, to keep turns off it: a
 * plan that was made on an empty table could take it for the primary key, and would stay.
 */
export function listIndex(
  name: string,
  table: string,
  key: string,
  where = `${key} <> ''`,
): { name: string; expression: string } {
  return { name, expression: `create index "${name}" on "${table}" (${key}, "id") where ${where}` };
}

/** The property that, with the namespace, identifies a row. */
export function keyProperty({ properties }: Pick<EntityMetadata, "properties">): string {
  const isKey = ([name, { primary, generated }]: [string, { primary?: boolean; generated?: unknown }]): boolean =>
    primary === true && name !== "namespace" && !generated;
  return Object.entries(properties).find(isKey)?.[0] ?? "name";
}
