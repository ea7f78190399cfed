import type { DescMessage } from "@bufbuild/protobuf";
import { encodedSizeAtMost } from "../../api/encoded-size.js";
import { countOf } from "../../core/words.js";

export const MOST_LISTED = 1_000;
/** Three such lists fit beside the changes of a reply. */
const LIST_BYTES = 120 * 1024;

/** The start of one of a reply's lists, and a warning that counts the rest. There may be more in `all` than `entries`. */
export function firstFew<Entry extends object>(
  schema: DescMessage,
  entries: readonly Entry[],
  list: string,
  all = entries.length,
): { entries: Entry[]; warnings: string[] } {
  let bytes = 0;
  const cut = entries.findIndex((entry, at) => {
    bytes += encodedSizeAtMost(schema, entry);
    return at === MOST_LISTED || bytes > LIST_BYTES;
  });
  const first = entries.slice(0, cut < 0 ? undefined : cut);
  const more = all - first.length;
  return {
    entries: first,
    warnings: more > 0 ? [`${list} has no room for ${countOf(more, "more entry", "more entries")}`] : [],
  };
}
