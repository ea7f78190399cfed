import { invalid, type Rejection } from "../core/rejection.js";
import { Shortlist } from "../core/shortlist.js";
import type { Sliced } from "../core/slices.js";
import { compareText } from "../core/words.js";

export const DEFAULT_PAGE_SIZE = 50;
export const MAX_PAGE_SIZE = 1_000;

export interface Paging {
  readonly pageSize: number;
  readonly pageToken: string;
}

export interface Search extends Paging {
  /** A text that each entry must contain. */
  readonly query?: string;
}

export interface Page<Item> {
  readonly items: Item[];
  readonly nextPageToken: string;
}

export interface CountedPage<Item> extends Page<Item> {
  /** How many items match, over all pages. */
  readonly totalSize: number;
}

type Order = "asc" | "desc";

/** Where a page starts, and how to cut it. A token holds the key of the last item before, and its list's name. */
export interface Pager {
  readonly size: number;
  readonly after: string | undefined;
  /** The token of the page that starts after this key. */
  tokenAfter(key: string): string;
  /** The key that one of its tokens holds. */
  keyIn(token: string): string | undefined;
  /** Picks the page from all the items, in the order of their keys. */
  pick<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Page<Item>;
  /** The same for the matches among many items, which it counts. */
  search<Item>(
    items: Iterable<Item>,
    keyOf: (item: Item) => string,
    matches?: (item: Item) => boolean,
    order?: Order,
  ): Sliced<CountedPage<Item>>;
  /** The same for items that are read from a table. */
  gather<Item>(
    items: AsyncIterable<Item>,
    keyOf: (item: Item) => string,
    matches: (item: Item) => boolean,
  ): Promise<CountedPage<Item>>;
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
  function keyIn(token: string): string | undefined {
    if (token === "") return undefined;
    const decoded = Buffer.from(token, "base64url").toString();
    if (!decoded.startsWith(`${list}:`) || decoded.includes("\0")) throw foreignToken();
    return decoded.slice(list.length + 1);
  }
  const after = keyIn(pageToken);
  const tokenAfter = (key: string): string => Buffer.from(`${list}:${key}`).toString("base64url");

  function picker<Item>(keyOf: (item: Item) => string, order: Order = "asc") {
    const sign = order === "asc" ? 1 : -1;
    const first = new Shortlist<[string, Item]>(size + 1, ([a], [b]) => sign * compareText(a, b));
    let totalSize = 0;
    return {
      add(item: Item): void {
        totalSize++;
        const key = keyOf(item);
        if (after === undefined || sign * compareText(key, after) > 0) first.add([key, item]);
      },
      page(): CountedPage<Item> {
        const { items } = first;
        const last = items.length > size ? items[size - 1] : undefined;
        const nextPageToken = last ? tokenAfter(last[0]) : "";
        return { items: items.slice(0, size).map(([, item]) => item), nextPageToken, totalSize };
      },
    };
  }

  return {
    size,
    after,
    tokenAfter,
    keyIn,
    pick(items, keyOf) {
      const { add, page } = picker(keyOf);
      for (const item of items) add(item);
      return page();
    },
    *search(items, keyOf, matches, order) {
      const { add, page } = picker(keyOf, order);
      for (const item of items) {
        if (matches?.(item) ?? true) add(item);
        yield;
      }
      return page();
    },
    async gather(items, keyOf, matches) {
      const { add, page } = picker(keyOf);
      for await (const item of items) if (matches(item)) add(item);
      return page();
    },
  };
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
