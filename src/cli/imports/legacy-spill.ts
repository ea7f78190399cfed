import { canonical } from "../../core/capability/normalise.js";
import { type CsvTable, QUOTE_LISTS } from "../../files/csv.js";
import { faultAt } from "../../files/place.js";

const ONE_WORD = /^(\*|\p{L}[\p{L}\d_:/*-]*)$/u;
const ADDRESS = /^\w+:\/\//;

/** A short row leaves room for an unquoted list to spill into the next column, which only that cell's look can betray. */
export function checkNoSpill({ columns, delimiter, rows }: CsvTable): void {
  const after = columns.slice(columns.indexOf("capabilities") + 1);
  const [next = ""] = after;
  if (next === "name" || delimiter === "\t") return;
  const lists = rows.map(({ cells }) => cells.get("capabilities") ?? "");
  const declared = new Set(lists.flatMap((list) => list.split(",").map(canonical)));
  const quotesLists = lists.some((list) => list.includes(","));
  // In a file that writes its lists well, a plain word is more likely a description or an owner.
  const isCapability = (word: string): boolean =>
    ONE_WORD.test(word) &&
    !ADDRESS.test(word) &&
    (/[_:/*-]/.test(word) || declared.has(canonical(word)) || (!quotesLists && word === canonical(word)));

  for (const { place, cells, quoted } of rows) {
    const [list, neighbour] = [cells.get("capabilities"), cells.get(next)];
    if (!list || !neighbour || list.includes(",") || quoted.has("capabilities") || quoted.has(next)) continue;
    // A spill would have pushed something else into this column.
    if (after.includes("enabled") && cells.has("enabled")) continue;
    if (isCapability(neighbour))
      throw faultAt(
        place,
        `"${neighbour}" is under ${next}, but looks like a capability that spilled from the left; ${QUOTE_LISTS}. ` +
          "If it belongs there, quote it, or make capabilities the last column",
      );
  }
}
