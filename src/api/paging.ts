import { invalid, type Rejection } from "../core/rejection.js";
import { compareText } from "../core/words.js";

export const DEFAULT_PAGE_SIZE = 50;
export const MAX_PAGE_SIZE = 1_000;

export interface Paging {
  readonly pageSize: number;
  readonly pageToken: string;
}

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

export function foreignToken(): Rejection {
  return invalid(
    "page_token",
    "is not from this query; send the next_page_token of the page before, and change no other field but page_size",
  );
}

export function pagerOf({ pageSize, pageToken }: Paging, list: string, defaultSize = DEFAULT_PAGE_SIZE): Pager {
  if (pageSize < 0) throw invalid("page_size", `is ${pageSize}; give a number from 1 to ${MAX_PAGE_SIZE}`);
  const size = Math.min(pageSize || defaultSize, MAX_PAGE_SIZE);
  const decoded = Buffer.from(pageToken, "base64url").toString();
  if (pageToken !== "" && (!decoded.startsWith(`${list}:`) || decoded.includes("\0"))) throw foreignToken();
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

/** A page of positions, for lists that are worked out anew at each call and have no lasting keys. */
export interface Range {
  readonly start: number;
  readonly end: number;
  /** The token of the next page, if any of the lists goes on after this one. */
  nextPageToken(...lists: readonly { readonly length: number }[]): string;
}

export function rangeOf(paging: Paging, list: string, defaultSize?: number): Range {
  const { after = "0", size, tokenAfter } = pagerOf(paging, list, defaultSize);
  if (!/^\d{1,9}$/.test(after)) throw foreignToken();
  const [start, end] = [Number(after), Number(after) + size];
  const nextPageToken: Range["nextPageToken"] = (...lists) =>
    lists.some(({ length }) => length > end) ? tokenAfter(String(end)) : "";
  return { start, end, nextPageToken };
}
