import { CsvError, parse } from "csv-parse/sync";
import { quote } from "../core/words.js";
import { isRule, remarkIn } from "./csv-remarks.js";
import { faultAt, type Place, placeText } from "./place.js";
import type { TextFile } from "./text.js";
import { MARKDOWN_FENCE } from "./tree.js";

export interface CsvRow {
  readonly place: Place;
  /** Trimmed and by column, without the cells that are empty or null. */
  readonly cells: ReadonlyMap<string, string>;
  /** The columns whose cell was written in quotes. */
  readonly quoted: ReadonlySet<string | undefined>;
}

export interface CsvTable {
  /** In lower case and in the file's order. */
  readonly columns: readonly string[];
  readonly delimiter: string;
  readonly rows: readonly CsvRow[];
  readonly warnings: readonly string[];
}

export interface CsvShape {
  readonly required: readonly string[];
  readonly optional: readonly string[];
  /** What to do if no line holds the required columns. */
  readonly remedy: string;
}

interface CsvRecord {
  readonly place: Place;
  readonly values: readonly string[];
  readonly quotedAt: readonly number[];
}

const DELIMITERS = [",", ";", "\t", "|"];
const MOST_TITLE_LINES = 50;
const NULL = /^(NULL|null|\\N)$/;
export const QUOTE_LISTS = 'put a list, or text that holds the separator, in double quotes, like "a,b,c"';

function columnName(written: string): string {
  return written.replaceAll('"', "").trim().toLowerCase();
}

/** The header settles the separator, since commas in the rows below may belong to lists. */
function findHeader(lines: readonly string[], { required }: CsvShape): { at: number; delimiter: string } | undefined {
  const stated = /^"?sep=(.)/i.exec(lines[0] ?? "")?.[1];
  for (const [at, line] of lines.slice(0, MOST_TITLE_LINES).entries()) {
    for (const delimiter of stated ? [stated, ...DELIMITERS] : DELIMITERS) {
      const names = line.split(delimiter).map(columnName);
      if (required.every((name) => names.includes(name))) return { at, delimiter };
    }
  }
  return undefined;
}

function recordsOf(file: string, text: string, delimiter: string, linesAbove: number): CsvRecord[] {
  const records: CsvRecord[] = [];
  let line = linesAbove + 1;
  let quotedAt: number[] = [];
  try {
    parse(text, {
      delimiter,
      record_delimiter: "\n",
      relax_column_count: true,
      trim: true,
      cast(value, { quoting, index }) {
        if (quoting) quotedAt.push(index);
        return value;
      },
      on_record(values, { lines }) {
        records.push({ place: { file, line }, values: values.map((value) => value.trim()), quotedAt });
        quotedAt = [];
        line = linesAbove + lines + 1;
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw faultAt({ file, line }, 'has a stray or unclosed quote; quote the whole cell, and write a " in it as ""');
  }
  return records.filter(({ values }) => values.some((value) => value !== "") && !isRule(values));
}

function rowOf({ place, values, quotedAt }: CsvRecord, columns: readonly string[], { required }: CsvShape): CsvRow {
  if (values[0]?.startsWith("```")) throw faultAt(place, MARKDOWN_FENCE);
  const remark = remarkIn(values);
  if (remark) {
    const remedy = "remove the line, or if it is a name, give it a description";
    throw faultAt(place, `${quote(remark.text)} looks like ${remark.kind}, and not a row; ${remedy}`);
  }
  const missing = required.find((name) => columns.indexOf(name) >= values.length);
  if (missing) throw faultAt(place, `ends before the column "${missing}"; add the cell, even if it is empty`);
  const cells = new Map<string, string>();
  for (const [at, value] of values.entries()) {
    const column = columns[at];
    if (value === "") continue;
    if (!column) throw faultAt(place, `"${value}" is in column ${at + 1}, which has no header; ${QUOTE_LISTS}`);
    if (!NULL.test(value)) cells.set(column, value);
  }
  return { place, cells, quoted: new Set(quotedAt.map((at) => columns[at])) };
}

/** A spilled list can push empty cells past the header, so those pass only as a habit of the whole file. */
function widthWarnings(records: readonly CsvRecord[], width: number): string[] {
  const wide = records.find(({ values }) => values.length > width);
  if (!wide) return [];
  const problem = `has ${wide.values.length} cells, but the header has ${width}`;
  if (records.length === 1 || records.some(({ values }) => values.length !== wide.values.length))
    throw faultAt(wide.place, `${problem}; ${QUOTE_LISTS}`);
  return [`${placeText(wide.place)}: like every row, this one ${problem}; check that no list has lost its quotes`];
}

/** Reads a table as databases and spreadsheets save it. No cell is left out without an error or a warning. */
export function readCsv({ file, text, warnings: decoding }: TextFile, shape: CsvShape): CsvTable {
  const lines = text.split("\n");
  const found = findHeader(lines, shape);
  const [header, ...below] = found ? recordsOf(file, lines.slice(found.at).join("\n"), found.delimiter, found.at) : [];
  const columns = header?.values.map(columnName) ?? [];
  if (!found || !header || !shape.required.every((name) => columns.includes(name)))
    throw new Error(`${file}: has no header row with ${shape.required.join(" and ")}; ${shape.remedy}`);
  const known = [...shape.required, ...shape.optional];
  const twice = known.find((name) => columns.indexOf(name) !== columns.lastIndexOf(name));
  if (twice) throw faultAt(header.place, `has the column "${twice}" twice; remove or rename one`);

  const warnings = [...decoding];
  for (const [at, line] of lines.slice(0, found.at).entries()) {
    if (/[^\s,;|"]/.test(line) && !/^"?sep=/i.test(line) && !isRule([line]))
      warnings.push(`${file}:${at + 1}: is above the header, and was skipped as a title`);
  }
  const ignored = columns.filter((name) => name !== "" && !known.includes(name));
  if (ignored.length > 0)
    warnings.push(`${file}: ignored the columns ${ignored.join(", ")}; only ${known.join(", ")} are read`);
  // Exports that were joined into one file repeat their header.
  const records = below.filter(
    ({ values }) => columns.length === 1 || columns.some((name, at) => name !== columnName(values[at] ?? "")),
  );
  const rows = records.map((record) => rowOf(record, columns, shape));
  if (rows.length === 0) warnings.push(`${file}: has no rows below its header`);
  const { delimiter } = found;
  return { columns, delimiter, rows, warnings: [...warnings, ...widthWarnings(records, columns.length)] };
}
