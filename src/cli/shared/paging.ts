import { Option } from "commander";
import * as pages from "../../sdk/pages.js";
import { parseCount } from "./arguments.js";
import { printWarnings } from "./output.js";
import { withProgress } from "./progress.js";

export const readLists: typeof pages.readLists = (fetchPage, listsOf, limit) =>
  withProgress("Reading", (update) => {
    let count = 0;
    const counting: typeof listsOf = (page) => {
      const lists = listsOf(page);
      count += lists.reduce((sum, { length }) => sum + length, 0);
      update(`Reading: ${count} so far`);
      return lists;
    };
    return pages.readLists(fetchPage, counting, limit);
  });

export const readPages: typeof pages.readPages = (fetchPage, entriesOf, limit) =>
  readLists(fetchPage, (page) => [entriesOf(page)], limit);

export function limitOption(byDefault = 1_000): Option {
  return new Option("--limit <count>", "how many to list at most").argParser(parseCount).default(byDefault);
}

export function warnIfCut({ nextPageToken }: { nextPageToken: string }, limit: number): void {
  if (nextPageToken) printWarnings([`only the first ${limit} are listed; raise --limit for more`]);
}
