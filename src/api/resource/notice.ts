import type { Action, Notice } from "../../store/watch-log/notice.js";
import { keyOf, type Storage } from "./declaration.js";
import { etagOf } from "./etag.js";

/** The etag is kept too, since it can cover a secret that the row here lacks. */
export interface Noticed<Row> {
  readonly row: Row;
  readonly etag: string;
}

/** What watchers are told of a row: as it now is, or as it last was. */
export function noticeOf<Row>(storage: Storage<Row>, action: Action, row: Row, actor: string): Notice<Noticed<Row>> {
  // The ORM's entity has more properties, and changes in place.
  const copy = Object.fromEntries(Object.keys(storage.fields).map((name) => [name, row[name as keyof Row]])) as Row;
  const value = { row: storage.withoutSecrets?.(copy) ?? copy, etag: etagOf(storage, row) };
  return [storage.kind as Notice[0], action, keyOf(storage, row), value, actor];
}
