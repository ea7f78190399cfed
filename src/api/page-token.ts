import { digestOf } from "./digest.js";
import { foreignToken, type Paging } from "./paging.js";

/**
 * Reads one page, and binds its token to `query`: all that selects and orders the list. Under another query a token
 * would skip entries without a word, so it is refused. The digest only catches mistakes, and need not be secret: a
 * token opens nothing that the first page does not.
 */
export async function boundPage<Page extends { readonly nextPageToken?: string }>(
  query: readonly unknown[],
  { pageSize, pageToken }: Paging,
  read: (paging: Paging) => Promise<Page>,
): Promise<Page> {
  const prefix = pageToken && digestOf(query);
  const cursor = pageToken.slice(prefix.length);
  if (pageToken !== "" && (!pageToken.startsWith(prefix) || cursor === "")) throw foreignToken();
  const page = await read({ pageSize, pageToken: cursor });
  return page.nextPageToken ? { ...page, nextPageToken: (prefix || digestOf(query)) + page.nextPageToken } : page;
}

/**
 * Gives every page of a list the cursor from before its first page was read, so that a Watch from any of them misses no
 * change to an earlier page. The token carries it.
 */
export async function pageWithCursor(
  pageToken: string,
  cursorNow: () => Promise<string>,
  read: (pageToken: string) => Promise<{ readonly nextPageToken?: string }>,
): Promise<object> {
  const [, token = "", firstCursor] = /^([\w-]+)~(\d+\.[\w-]*)$/.exec(pageToken) ?? [];
  if (pageToken !== "" && firstCursor === undefined) throw foreignToken();
  const cursor = firstCursor ?? (await cursorNow());
  const page = await read(token);
  return { ...page, cursor, nextPageToken: page.nextPageToken ? `${page.nextPageToken}~${cursor}` : "" };
}
