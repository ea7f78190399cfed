import { Option } from "commander";
import { parseCount } from "./arguments.js";
import { printWarnings } from "./output.js";

export { readLists, readPages } from "../../sdk/pages.js";

export function limitOption(byDefault = 1_000): Option {
  return new Option("--limit <count>", "how many to list at most").argParser(parseCount).default(byDefault);
}

export function warnIfCut({ nextPageToken }: { nextPageToken: string }, limit: number): void {
  if (nextPageToken) printWarnings([`only the first ${limit} are listed; raise --limit for more`]);
}
