import type { DescMessage, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import type { EntitySchema } from "@mikro-orm/core";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Rows } from "../../core/fleet/rows/tables.js";
import type { Limits } from "../../core/limits.js";
import type { Rejection } from "../../core/rejection.js";
import type { Turn } from "../../engine/command.js";
import type { Stored } from "../../store/entities/namespaces.js";
import type { RecordedChange, ResourceTable } from "../../store/entities/record.js";
import type { Transaction } from "../../store/transaction.js";
import type { Caller, Role } from "../caller.js";
import type { Context } from "../context.js";
import type { Page, Search } from "../paging.js";
import type { Call } from "../service.js";

/** Who asks, and where: a caller through an RPC, or an agent through a builder tool. */
export type Asker = Pick<Call, "namespace" | "caller"> & Partial<Pick<Call, "exchange">>;

export type Kind = RecordedChange["table"];

/**
 * What a property of a row is to the etag and the record. A change to any but `state` changes the etag.
 * - `shown`: the record gives its values.
 * - `secret`: the record says only that it changed. For secrets and payloads.
 * - `identity`: it says which resource this is.
 * - `state`: the server keeps it.
 */
export type FieldUse = "shown" | "secret" | "identity" | "state";

/** For rows that a decision reads. They are in every replica's memory, and turns write them. */
export interface FleetHome<Row> {
  readonly table: { [Table in ResourceTable]: Row extends Rows[Table] ? Table : never }[ResourceTable];
}

/** For all other rows. The ORM writes them, and no lease waits for that. */
export interface OrmHome<Row> {
  readonly entity: EntitySchema<Stored<Row>>;
  /** Refuses to delete these rows if others need one of them. Null if none can. */
  readonly checkUnused: ((transaction: Transaction, rows: readonly Row[]) => Promise<void>) | null;
  /** Why a prune leaves one of these rows, if it does: something needs it that no file can delete. */
  readonly keeps?: (transaction: Transaction, rows: readonly Row[]) => Promise<(row: Row) => string | undefined>;
  /** Deletes what turns keep beside a row. */
  onDelete?(turn: Turn, row: Row): void;
}

/** How a resource's rows are kept and told apart. It is all that a write needs. */
export interface Storage<Row> {
  /** Its word in the record and in errors, from which its RPCs and their fields take their names. */
  readonly kind: Kind;
  /** The property by which a request names one. */
  readonly key: keyof Row & ("name" | "id");
  /** A request may give this in place of an id, where a row has one. Only for rows of the ORM. */
  readonly alias?: keyof Row & "name";
  readonly home: FleetHome<Row> | OrmHome<Row>;
  /** Every property, so that a new one cannot miss the etag or slip into the record. */
  readonly fields: { readonly [Property in keyof Row]-?: FieldUse };
  /** How the record shows the properties whose stored form is not for people. Values that differ must read differently. */
  inWords?(row: Row): { readonly [Property in keyof Row]?: unknown };
  /** The row as its etag sees it, where a stored form can change and still mean the same. */
  compared?(row: Row): Row;
  /** The row as the log for watchers keeps it, where it holds what no message shows. */
  withoutSecrets?(row: Row): Row;
  /** What a person knows it by. */
  nameOf(row: Row): string;
  /** One that a caller may not see does not exist for that caller. */
  maySee(row: Row, caller: Caller): boolean;
  notFound(key: string, field: string): Rejection;
}

/** What a message is made from, beside its row. */
export interface View<Related> {
  readonly fleet: Fleet;
  readonly caller: Caller;
  readonly related: Related;
}

/** A stored resource. `resourceHandlers` gives it Get, List and Delete, and only admins may write it. */
export interface Resource<Row, Schema extends DescMessage, Related = undefined> extends Storage<Row> {
  /** Its message, which must have an `etag`. */
  readonly schema: Schema & { readonly field: { readonly etag: unknown } };
  readonly readers: readonly Role[];
  /** Reads what the messages of these rows need from other tables. */
  related(context: Context, asker: Asker, rows: readonly Row[]): Promise<Related> | Related;
  /** The etag is added to it. */
  message(row: Row, view: View<Related>): MessageInitShape<Schema>;
  /** The rows of one page of List. `pageByText` serves most. */
  page(context: Context, request: Search, asker: Asker): Promise<Page<Row> & { readonly totalSize?: number }>;
}

/** Keeps a declaration's `kind` and `key` as literal types, by which its handlers are matched with the contract. */
export interface Names<Word extends string, Key extends string = "name"> {
  readonly kind: Word;
  readonly key: Key;
}

/** A resource that is written whole, by its name. `namedResourceHandlers` gives it Put, and `sectionOf` its place in a fleet file. */
export interface NamedResource<Row, Schema extends DescMessage> extends Resource<Row, Schema> {
  /** Checks a message by itself. `field` is its path in the request. */
  rowOf(message: MessageShape<Schema>, field: string, limits: Limits): Row;
  /** What an export says of a row, if its message says more than `rowOf` reads. */
  entry?(row: Row): MessageInitShape<Schema>;
  /** Checks a row against the one that it replaces. */
  check(row: Row, before: Row | undefined, field: string): void;
  /** Checks a row against the fleet, and returns what only looks like a mistake. */
  review(row: Row, fleet: Fleet, field: string, server: Pick<Context, "issuers">): string[];
  /** Checks what one call puts against its caller and the other rows, before any is written. Only for rows of the ORM. */
  checkTogether?(transaction: Transaction, puts: Puts<Row>): Promise<void>;
}

/** All the rows of one kind that a Put or a fleet file writes. */
export interface Puts<Row> {
  readonly edits: readonly { readonly row: Row; readonly field: string }[];
  /** Whether the stored rows that it leaves out are deleted. */
  readonly prunes: boolean;
  readonly caller: Caller;
  readonly limits: Limits;
}

export function propertiesOf<Row>({ fields }: Storage<Row>, ...uses: FieldUse[]): (keyof Row & string)[] {
  return (Object.keys(fields) as (keyof Row & string)[]).filter((property) => uses.includes(fields[property]));
}

export function keyOf<Row>({ key }: Storage<Row>, row: Row): string {
  return row[key] as string;
}
