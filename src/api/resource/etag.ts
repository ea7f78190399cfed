import { hash } from "node:crypto";
import { Rejection } from "../../core/rejection.js";
import { compareText, quote } from "../../core/words.js";
import { type Caller, isRestricted } from "../caller.js";
import { propertiesOf, type Storage } from "./declaration.js";

/** PostgreSQL gives an object's keys back in an order of its own. */
function inOrder(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b)));
}

/** A hash and not a counter, which would start again when a resource is deleted and made anew. */
export function etagOfValues(values: readonly unknown[]): string {
  return hash("sha256", JSON.stringify(values, inOrder), "base64url").slice(0, 16);
}

export function etagOf<Row>(storage: Storage<Row>, row: Row): string {
  return etagOfValues(propertiesOf(storage, "identity", "shown", "secret").map((property) => row[property]));
}

/** Empty for a caller from whom a value may be hidden, since a hash would confirm a guess at it. */
export function etagFor<Row>(storage: Storage<Row>, row: Row, caller: Caller): string {
  const seesAll = caller.role === "ADMIN" || (!isRestricted(caller) && propertiesOf(storage, "secret").length === 0);
  return seesAll ? etagOf(storage, row) : "";
}

/** What a write expects to find. */
export interface Expected {
  /** Empty means no check. */
  readonly etag: string;
  readonly etagField: string;
  readonly createOnly?: boolean;
}

/** Refuses a write that would overwrite what its caller has not seen. `current` is unset if there is no such resource. */
export function checkExpected(kind: string, name: string, current: string | undefined, expected: Expected): void {
  const { etag, etagField, createOnly } = expected;
  if (createOnly && current !== undefined)
    throw new Rejection("NAME_TAKEN", `${kind} ${quote(name)} already exists; choose another name, or edit that one`, {
      field: "create_only",
    });
  if (etag !== "" && etag !== current)
    throw new Rejection(
      "ETAG_MISMATCH",
      `${kind} ${quote(name)} was ${current ? "changed" : "deleted"} since ${etagField} was read; read it again and redo the edit`,
      { field: etagField },
    );
}
