import { Option } from "commander";
import { parseCount } from "./arguments.js";
import { printWarnings } from "./output.js";

const LARGEST_PAGE = 1_000;

/**
 * Follows page tokens until `limit` entries are read, and returns the first page with the later entries appended.
 * Its `nextPageToken` is empty unless the limit cut the list short.
 */
export async function readPages<Page extends { nextPageToken: string }, Entry>(
  fetchPage: (paging: { pageSize: number; pageToken: string }) => Promise<Page>,
  entriesOf: (page: Page) => Entry[],
  limit = Number.POSITIVE_INFINITY,
): Promise<Page> {
  const whole = await fetchPage({ pageSize: Math.min(limit, LARGEST_PAGE), pageToken: "" });
  const entries = entriesOf(whole);
  while (whole.nextPageToken !== "" && entries.length < limit) {
    const pageSize = Math.min(limit - entries.length, LARGEST_PAGE);
    const page = await fetchPage({ pageSize, pageToken: whole.nextPageToken });
    entries.push(...entriesOf(page));
    whole.nextPageToken = page.nextPageToken;
  }
  return whole;
}

export function limitOption(byDefault = 1_000): Option {
  return new Option("--limit <count>", "how many to list at most").argParser(parseCount).default(byDefault);
}

export function warnIfCut({ nextPageToken }: { nextPageToken: string }, limit: number): void {
  if (nextPageToken) printWarnings([`only the first ${limit} are listed; raise --limit for more`]);
}
