import { raw } from "@mikro-orm/core";

/**
 * The condition that a JSON column holds all that `part` does. It serves one query.
 *
 * `part` goes as text, so that the ORM takes none of a user's keys for an operator. The fragment is a value and not a
 * key, because the ORM keeps a key's fragment until a query has used it, which for a refused request is for ever.
 */
export function contains(column: "route" | "terms", part: object): object {
  return { [column]: { $contains: raw("?::jsonb", [JSON.stringify(part)]) } };
}
