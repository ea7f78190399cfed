import { createRequire } from "node:module";
import type { JsonValue } from "@bufbuild/protobuf";
import { faultAt, type Place } from "./place.js";
import type { TextFile } from "./text.js";

/** A value of a YAML or JSON file that remembers where, and how, it was written. */
export type Tree = Scalar | List | Mapping;

export interface Scalar {
  readonly kind: "scalar";
  readonly place: Place;
  readonly value: string | number | boolean | null;
  /** As written: `1.10` is the value 1.1 but the text "1.10". */
  readonly text: string;
}

export interface List {
  readonly kind: "list";
  readonly place: Place;
  readonly items: readonly Tree[];
}

export interface Mapping {
  readonly kind: "mapping";
  readonly place: Place;
  readonly entries: ReadonlyMap<string, Entry>;
}

export interface Entry {
  readonly key: string;
  readonly place: Place;
  readonly value: Tree;
}

/** Room for the deepest input that a trigger may hold, inside its entry. */
export const DEEPEST_NESTING = 72;

export function tooDeep(place: Place): Error {
  return faultAt(place, `is nested more than ${DEEPEST_NESTING} deep`);
}

export function mappingOf(place: Place, written: readonly Entry[]): Mapping {
  const entries = new Map<string, Entry>();
  for (const entry of written) {
    const earlier = entries.get(entry.key);
    if (earlier) throw repeatedKey(entry, earlier);
    entries.set(entry.key, entry);
  }
  return { kind: "mapping", place, entries };
}

export function repeatedKey(entry: Entry, earlier: Entry): Error {
  return faultAt(entry.place, `"${entry.key}" is already set on line ${earlier.place.line}; keep one of the two`);
}

export function isNull(tree: Tree): boolean {
  return tree.kind === "scalar" && tree.value === null;
}

/** The value under a key, unless it is absent or null. */
export function childOf(tree: Tree | undefined, key: string): Tree | undefined {
  const child = tree?.kind === "mapping" ? tree.entries.get(key)?.value : undefined;
  return child && !isNull(child) ? child : undefined;
}

export function textOf(tree: Tree | undefined): string | undefined {
  return tree?.kind === "scalar" && tree.value !== null ? tree.text : undefined;
}

export function jsonOfTree(tree: Tree): JsonValue {
  if (tree.kind === "scalar") return tree.value;
  if (tree.kind === "list") return tree.items.map(jsonOfTree);
  return Object.fromEntries([...tree.entries].map(([key, { value }]) => [key, jsonOfTree(value)]));
}

/** How a message refers to a value that was not what it should be. */
export function described(tree: Tree): string {
  if (tree.kind !== "scalar") return `a ${tree.kind}`;
  if (tree.value === null) return "empty";
  return `"${tree.text.length > 60 ? `${tree.text.slice(0, 60)}…` : tree.text}"`;
}

/** Turns offsets in a file's text into places. */
export function placesIn({ file, text }: TextFile): (offset: number) => Place {
  // Loaded here, since most commands that can read a file are given none.
  const { LineCounter }: typeof import("yaml") = createRequire(import.meta.url)("yaml");
  const lines = new LineCounter();
  lines.addNewLine(0);
  for (const { index } of text.trimEnd().matchAll(/\n/g)) lines.addNewLine(index + 1);
  return (offset) => ({ file, line: lines.linePos(offset).line });
}

export const MARKDOWN_FENCE = "is a Markdown fence; remove the ``` lines";

/** Pasting from a page leaves marks that a parser's own message would not name. */
export function pasteFault(source: TextFile, errorAt: Place): Error | undefined {
  const lines = source.text.split("\n");
  const fence = lines.findIndex((line) => line.startsWith("```"));
  if (fence >= 0) return faultAt({ ...errorAt, line: fence + 1 }, MARKDOWN_FENCE);
  if (lines[errorAt.line - 1]?.includes("\u00a0")) {
    return faultAt(errorAt, "holds a no-break space; type an ordinary space instead");
  }
  return undefined;
}
