const ENTRY = /"((?:[^"\\]|\\.)+)"|[^\s,]+/g;

/** The entries of a list typed on one line, apart by commas or white space. One that holds either is in double quotes. */
export function entriesOf(text: string): string[] {
  return [...text.matchAll(ENTRY)].map(([bare, quoted]) => quoted?.replace(/\\(["\\])/g, "$1") ?? bare);
}

/** The line that `entriesOf` reads back as these entries. */
export function lineOf(entries: readonly string[], separator = " "): string {
  return entries.map((entry) => (/[\s,]|^"/.test(entry) ? JSON.stringify(entry) : entry)).join(separator);
}

/** A line an entry, since a pattern may hold spaces and commas. */
export function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

/** Costs as entries such as `tokens=4000`. */
export function costEntries(costs: Readonly<Record<string, number>> = {}): string[] {
  return Object.entries(costs).map(([unit, amount]) => `${unit}=${amount}`);
}

/** An entry without an amount gets NaN, which the server refuses by its unit. */
export function costsIn(entries: readonly string[]): Record<string, number> {
  return Object.fromEntries(
    entries.map((entry) => {
      const [, unit = entry, amount] = /^(.*)=([^=]+)$/.exec(entry) ?? [];
      return [unit, Number(amount)];
    }),
  );
}

const LISTED = /"((?:[^"\\\n]|\\.)+)"(?=[ \t]*(?:[,\n]|$))|[^\s,][^,\n]*/g;

/** The entries of a list, apart by lines or commas. One that holds a comma is in double quotes. */
export function listIn(text: string): string[] {
  return [...text.matchAll(LISTED)].map(([bare, quoted]) => quoted?.replace(/\\(["\\])/g, "$1") ?? bare.trim());
}

/** The text that `listIn` reads back as these entries. */
export function listText(entries: readonly string[]): string {
  return entries.map((entry) => (/,|^["\s]|\s$/.test(entry) ? JSON.stringify(entry) : entry)).join("\n");
}

/** Labels as entries such as `team=shop`. */
export function labelEntries(labels: Readonly<Record<string, string>> = {}): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

/** The key ends at the first `=`. An entry without one has an empty value. */
export function labelsIn(entries: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    entries.map((entry) => {
      const [key = "", ...value] = entry.split("=");
      return [key, value.join("=")];
    }),
  );
}
