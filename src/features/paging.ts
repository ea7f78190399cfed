import { invalid } from "../core/rejection.js";
import { compareText, quote } from "../core/words.js";

const DEFAULT_SIZE = 50;
export const MAX_PAGE_SIZE = 1_000;

export interface Page<Item> {
  readonly items: Item[];
  readonly nextPageToken: string;
}

/** Where a page starts, and how to cut it. A token holds the key of the last item before, and its list's name. */
export interface Pager {
  readonly size: number;
  readonly after: string | undefined;
  /** The token of the page that starts after this key. */
  tokenAfter(key: string): string;
  /** Cuts a page from items that start after the token and are in order. Pass at least `size + 1` if there are more. */
  cut<Item>(items: readonly Item[], keyOf: (item: Item) => string): Page<Item>;
  /** Picks the page from all the items, in the order of their keys. */
  pick<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Page<Item>;
}

export function pagerOf({ pageSize, pageToken }: { pageSize: number; pageToken: string }, list: string): Pager {
  if (pageSize < 0) throw invalid("page_size", `is ${pageSize}; give a number from 1 to ${MAX_PAGE_SIZE}`);
  const size = Math.min(pageSize || DEFAULT_SIZE, MAX_PAGE_SIZE);
  const decoded = Buffer.from(pageToken, "base64url").toString();
  if (pageToken !== "" && (!decoded.startsWith(`${list}:`) || decoded.includes("\0")))
    throw invalid(
      "page_token",
      `${quote(pageToken)} is not from this list; send the next_page_token of the page before`,
    );
  const after = pageToken === "" ? undefined : decoded.slice(list.length + 1);

  const tokenAfter = (key: string): string => Buffer.from(`${list}:${key}`).toString("base64url");
  const cut: Pager["cut"] = (items, keyOf) => {
    const last = items.length > size ? items[size - 1] : undefined;
    const nextPageToken = last === undefined ? "" : tokenAfter(keyOf(last));
    return { items: items.slice(0, size), nextPageToken };
  };
  const pick: Pager["pick"] = (items, keyOf) => {
    const rest = [...items].filter((item) => after === undefined || keyOf(item) > after);
    return cut(
      rest.sort((a, b) => compareText(keyOf(a), keyOf(b))),
      keyOf,
    );
  };
  return { size, after, tokenAfter, cut, pick };
}
