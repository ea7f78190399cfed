import { digestOf } from "./digest.js";
import { foreignToken } from "./paging.js";

/** Turns the cursors of one query into page tokens, and back. The first page's and the last page's are empty in both. */
export interface PageTokens {
  /** Refuses a token that another query gave out. */
  cursorOf(pageToken: string): string;
  tokenOf(cursor: string): string;
}

/**
 * `query` is all that selects and orders a list. Under another query a cursor would skip entries without a word.
 * The digest only catches mistakes, and need not be secret: a cursor opens nothing that the first page does not.
 */
export function pageTokensOf(query: readonly unknown[]): PageTokens {
  let digest: string | undefined;
  const prefix = (): string => (digest ??= digestOf(query));
  return {
    cursorOf(pageToken) {
      if (pageToken === "") return "";
      if (!pageToken.startsWith(prefix()) || pageToken === prefix()) throw foreignToken();
      return pageToken.slice(prefix().length);
    },
    tokenOf: (cursor) => cursor && prefix() + cursor,
  };
}
