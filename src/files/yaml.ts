import {
  type Alias,
  Composer,
  type CST,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  type ParsedNode,
  Parser,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import { faultAt, type Place } from "./place.js";
import type { TextFile } from "./text.js";
import {
  DEEPEST_NESTING,
  type Entry,
  isNull,
  type Mapping,
  mappingOf,
  pasteFault,
  placesIn,
  type Tree,
  tooDeep,
} from "./tree.js";

/** Aliases of aliases multiply, so a few lines could otherwise fill the memory. */
const MOST_VALUES = 2_000_000;

function quoteTheStar(written: string): string {
  return `an unquoted * starts a YAML alias; put the pattern in quotes, as "${written}"`;
}

function problemOf(error: YAMLError, text: string): string {
  const line = text.slice(text.lastIndexOf("\n", error.pos[0]) + 1).split("\n", 1)[0] ?? "";
  // A value with several stars, such as a cron line, is quoted whole.
  const starred =
    /^[\s-]*\w+: +(\*\S* [^#]*[^\s#])/.exec(line)?.[1] ?? /^\*[^\s,\]}]*/.exec(text.slice(error.pos[0]))?.[0];
  if (starred !== undefined || error.code === "BAD_ALIAS") return quoteTheStar(starred ?? "*");
  if (error.code === "TAB_AS_INDENT") return "is indented with a tab; YAML needs spaces";
  if (error.code === "TAG_RESOLVE_FAILED") return "an unquoted ! starts a YAML tag; put the text in quotes";
  if (error.code === "BAD_SCALAR_START") return `${error.message.toLowerCase()}; put the text in quotes`;
  if (error.code === "BLOCK_AS_IMPLICIT_KEY") {
    return 'is not valid YAML: check the indentation here and on the next line, and quote text that holds ": "';
  }
  return `is not valid YAML: ${error.message}`;
}

/** The library recurses, so it is stopped long before the stack ends. The exact limit is checked on its nodes. */
function* tokensOf(text: string, placeAt: (offset: number) => Place): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > 2 * DEEPEST_NESTING) throw tooDeep(placeAt(parser.offset));
  }
  yield* parser.end();
}

function heightOf(tree: Tree): number {
  if (tree.kind === "scalar") return 0;
  const children = tree.kind === "list" ? tree.items : [...tree.entries.values()].map(({ value }) => value);
  return children.reduce((height, child) => Math.max(height, 1 + heightOf(child)), 0);
}

/** Reads the documents of a YAML file, leaving out empty ones. Aliases and `<<` merges are resolved. */
export function readYaml(source: TextFile): Tree[] {
  const placeAt = placesIn(source);
  const anchors = new Map<string, { tree: Tree; size: number }>();
  let values = 0;

  function resolve(alias: Alias, place: Place, depth: number): Tree {
    const anchored = anchors.get(alias.source);
    if (!anchored) throw faultAt(place, `no anchor is named "${alias.source}": ${quoteTheStar(`*${alias.source}`)}`);
    values += anchored.size;
    if (values > MOST_VALUES) throw faultAt(place, `its aliases expand to more than ${MOST_VALUES} values`);
    if (depth + heightOf(anchored.tree) > DEEPEST_NESTING) throw tooDeep(place);
    return anchored.tree;
  }

  function convertMap(node: YAMLMap.Parsed, place: Place, depth: number): Mapping {
    const written = node.items.map((pair): Entry => {
      const key = convert(pair.key, place, depth + 1);
      if (key.kind !== "scalar")
        throw faultAt(key.place, "a key must be text; put text that starts with { or [ in quotes");
      // Indented with these, a key would silently land in another mapping.
      if (key.text.startsWith("\u00a0"))
        throw faultAt(key.place, "is indented with no-break spaces; type ordinary ones");
      return { key: key.text, place: key.place, value: convert(pair.value, key.place, depth + 1) };
    });
    const entries = new Map(mappingOf(place, written).entries);
    const merged = entries.get("<<")?.value;
    entries.delete("<<");
    for (const base of merged?.kind === "list" ? merged.items : merged ? [merged] : []) {
      if (base.kind !== "mapping") throw faultAt(base.place, "<< merges mappings only");
      for (const [key, entry] of base.entries) if (!entries.has(key)) entries.set(key, entry);
    }
    return { kind: "mapping", place, entries };
  }

  function convert(node: ParsedNode | null, around: Place, depth: number): Tree {
    const place = node ? placeAt(node.range[0]) : around;
    if (depth > DEEPEST_NESTING) throw tooDeep(place);
    if (isAlias(node)) return resolve(node, place, depth);
    const before = values++;
    let tree: Tree = { kind: "scalar", place, value: null, text: "" };
    if (isMap(node)) tree = convertMap(node, place, depth);
    if (isSeq(node)) tree = { kind: "list", place, items: node.items.map((item) => convert(item, place, depth + 1)) };
    if (isScalar(node)) {
      const { value, source: text } = node;
      const typed = value === null || typeof value === "number" || typeof value === "boolean";
      tree = { kind: "scalar", place, value: typed ? value : text, text };
    }
    if (node?.anchor) anchors.set(node.anchor, { tree, size: values - before });
    return tree;
  }

  const composer = new Composer({ uniqueKeys: false, schema: "core", merge: false });
  const trees = [...composer.compose(tokensOf(source.text, placeAt))].map((document) => {
    const error = document.errors[0] ?? document.warnings[0];
    if (error) {
      const place = placeAt(error.pos[0]);
      throw pasteFault(source, place) ?? faultAt(place, problemOf(error, source.text));
    }
    return convert(document.contents, placeAt(0), 0);
  });
  return trees.filter((tree) => !isNull(tree));
}
