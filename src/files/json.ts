import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { faultAt, type Place } from "./place.js";
import type { TextFile } from "./text.js";
import { DEEPEST_NESTING, mappingOf, pasteFault, placesIn, type Tree, tooDeep } from "./tree.js";

const PROBLEMS: Readonly<Record<string, string>> = {
  InvalidSymbol: "text and keys need straight double quotes",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  UnexpectedEndOfString: "a closing quote is missing",
  InvalidEscapeCharacter: "a backslash must be written twice",
};

/** Values that other languages write. Quotes would turn them into text, which is seldom what was meant. */
const FOREIGN_VALUES: readonly (readonly [RegExp, string])[] = [
  [/^[+-]?(nan|inf|infinity)$/i, "is not a number that JSON has; write a finite one, or null"],
  [/^(none|nil|null|undefined)$/i, "must be written null"],
  [/^(true|false)$/i, "must be written in lower case"],
  [/^[+-]?\.?\d[\d.]*$/, "needs a digit before its point, and no +"],
];

/** `rest` is the text from the error on. */
function problemOf({ error }: ParseError, rest: string): string {
  const name = printParseErrorCode(error);
  const value = (name === "InvalidSymbol" && /^[\w.+-]+(?=[ \t]*([,\]}\n]|$))/.exec(rest)?.[0]) || "";
  const [, remedy] = FOREIGN_VALUES.find(([form]) => form.test(value)) ?? [];
  if (remedy) return `${value} ${remedy}`;
  return PROBLEMS[name] ?? name.replace(/\B(?=[A-Z])/g, " ").toLowerCase();
}

/** The parser recurses, so the depth is checked before it runs. */
function checkNesting(text: string, placeAt: (offset: number) => Place): void {
  const scanner = createScanner(text, true);
  const awaited: string[] = [];
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const first = text[scanner.getTokenOffset()];
    if (first === "{" || first === "[") awaited.push(first === "{" ? "}" : "]");
    // The parser reads on past the wrong kind of bracket, and closes nothing.
    else if (first === awaited.at(-1)) awaited.pop();
    if (awaited.length > DEEPEST_NESTING) throw tooDeep(placeAt(scanner.getTokenOffset()));
  }
}

/** Reads the JSON values of a file, which may follow one another. Comments and trailing commas are allowed. */
export function readJson(source: TextFile): Tree[] {
  const placeAt = placesIn(source);

  function convert(node: Node, start: number): Tree {
    const offset = start + node.offset;
    const place = placeAt(offset);
    const children = node.children ?? [];
    if (node.type === "array") {
      return { kind: "list", place, items: children.map((child) => convert(child, start)) };
    }
    if (node.type === "object") {
      const entries = children.flatMap(({ children: [key, value] = [] }) =>
        key && value
          ? [{ key: String(key.value), place: placeAt(start + key.offset), value: convert(value, start) }]
          : [],
      );
      return mappingOf(place, entries);
    }
    const text = node.type === "string" ? String(node.value) : source.text.slice(offset, offset + node.length);
    return { kind: "scalar", place, value: node.value, text };
  }

  checkNesting(source.text, placeAt);
  const values: Tree[] = [];
  for (let start: number | undefined = 0; start !== undefined; ) {
    const errors: ParseError[] = [];
    const node = parseTree(source.text.slice(start), errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [error] = errors;
    if (error && printParseErrorCode(error.error) !== "EndOfFileExpected") {
      const place = placeAt(start + error.offset);
      const problem = problemOf(error, source.text.slice(start + error.offset));
      throw pasteFault(source, place) ?? faultAt(place, `is not valid JSON: ${problem}`);
    }
    if (node) values.push(convert(node, start));
    start = error ? start + error.offset : undefined;
  }
  if (values.length === 0) throw new Error(`${source.file}: is empty`);
  return values;
}
