import { Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { type Caller, isRestricted, seesPayloads } from "../caller.js";
import { digestOf } from "../digest.js";
import { propertiesOf, type Storage } from "./declaration.js";

/** A hash and not a counter, which would start again when a resource is deleted and made anew. */
export function etagOf<Row>(storage: Storage<Row>, stored: Row): string {
  const row = storage.compared?.(stored) ?? stored;
  return digestOf(propertiesOf(storage, "identity", "shown", "secret").map((property) => row[property]));
}

/** Empty for a caller from whom a value may be hidden, since a hash would confirm a guess at it. */
export function etagFor<Row>(storage: Storage<Row>, row: Row, caller: Caller): string {
  const seesAll = caller.role === "ADMIN" || (!isRestricted(caller) && propertiesOf(storage, "secret").length === 0);
  return seesAll ? etagOf(storage, row) : "";
}

/** Refuses an etag that a viewer cannot have been given, since whether it matches would confirm a guess at a hidden value. */
export function checkMayCompare<Row>(storage: Storage<Row>, caller: Caller, { etag, etagField }: Expected): void {
  if (etag === "" || seesPayloads(caller) || propertiesOf(storage, "secret").length === 0) return;
  throw new Rejection(
    "ROLE_NOT_ALLOWED",
    `${etagField} covers values of the ${storage.kind} that only admins may read; leave it out, or use an admin's token`,
    { field: etagField },
  );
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
    throw new Rejection(
      "NAME_TAKEN",
      `the name ${quote(name)} is taken by another ${kind}; choose another, or edit that one`,
      {
        field: "create_only",
      },
    );
  if (etag !== "" && etag !== current)
    throw new Rejection(
      "ETAG_MISMATCH",
      `${kind} ${quote(name)} was ${current ? "changed" : "deleted"} since ${etagField} was read; read it again and redo the edit`,
      { field: etagField },
    );
}
