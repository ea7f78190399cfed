import { visit } from "jsonc-parser";
import { losesDigits } from "../core/large-numbers.js";
import { pathStep } from "../core/words.js";

/** The path to the first number of valid JSON that `matters` and would lose digits. Node 20 shows a reviver no source text. */
export function findLargeNumber(json: string, matters: (value: number) => boolean = () => true): string | undefined {
  let path: string | undefined;
  visit(json, {
    onLiteralValue(value: unknown, offset, length, _line, _column, pathOf) {
      if (path !== undefined || typeof value !== "number" || !matters(value)) return;
      if (losesDigits(json.slice(offset, offset + length))) path = pathOf().map(pathStep).join("");
    },
  });
  return path;
}
