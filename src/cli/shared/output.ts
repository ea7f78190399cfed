import { type DescMessage, type JsonValue, type MessageShape, toJson } from "@bufbuild/protobuf";
import { type Timestamp, timestampDate, timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import stringWidth from "string-width";
import { type Colour, coloured } from "./colour.js";

/** What a terminal would obey instead of showing: controls, line separators and changes of direction. */
const OBEYED = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const LONGEST_DETAIL = 160;

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** One harmless line. Everything that the CLI prints for people passes through here. */
export function printable(text: string): string {
  return text.replace(/\r?\n|\t/g, " ").replace(OBEYED, unicodeEscape);
}

export function printLines(...lines: string[]): void {
  printAll(lines);
}

function printAll(lines: readonly string[], colours: readonly (Colour | undefined)[] = []): void {
  process.stdout.write(lines.map((line, at) => `${coloured(printable(line).trimEnd(), colours[at])}\n`).join(""));
}

/** A heading that stands out, after an empty line. */
export function printHeading(heading: string, colour: Colour = "bold"): void {
  printAll(["", heading], [undefined, colour]);
}

export function printError(message: string): void {
  process.stderr.write(`error: ${printable(message)}\n`);
}

export function printProgress(step: string): void {
  process.stderr.write(`${printable(step)}\n`);
}

export function printWarnings(warnings: readonly string[]): void {
  for (const warning of warnings) process.stderr.write(`warning: ${printable(warning)}\n`);
}

/** The API's own JSON, with zero values written out so that a script finds `slot: 0` and `retryable: false`. */
export function jsonOf<Schema extends DescMessage>(schema: Schema, message: MessageShape<Schema>): JsonValue {
  return toJson(schema, message, { alwaysEmitImplicit: true });
}

export function printJson<Schema extends DescMessage>(schema: Schema, message: MessageShape<Schema>): void {
  printValue(jsonOf(schema, message));
}

/** With no indent it is one line. */
export function printValue(value: unknown, indent = 2): void {
  const text = JSON.stringify(value, null, indent);
  process.stdout.write(`${text.replace(OBEYED, (found) => (found === "\n" ? found : unicodeEscape(found)))}\n`);
}

export function printTable(rows: readonly (readonly string[])[], colours?: readonly (Colour | undefined)[]): void {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) {
    // The last column needs no padding, and one long cell in it would widen every line.
    for (const [column, cell] of row.slice(0, -1).entries())
      widths[column] = Math.max(widths[column] ?? 0, stringWidth(cell));
  }
  const pad = (cell: string, column: number): string =>
    cell + " ".repeat(Math.max(0, (widths[column] ?? 0) - stringWidth(cell)));
  printAll(
    cells.map((row) => row.map(pad).join("  ")),
    colours,
  );
}

/** Indented rows under a heading. */
export function printSection(heading: string, rows: readonly (readonly string[])[]): void {
  printLines(heading);
  printTable(rows.map((row) => ["", ...row]));
}

/** A table under its header, or a sentence if it has no rows. */
export function printList(header: readonly string[], rows: readonly (readonly string[])[], whenEmpty: string): void {
  if (rows.length === 0) printLines(whenEmpty);
  else printTable([header, ...rows]);
}

/** Names beside their values, leaving out the empty ones. A list takes a line for each entry. */
export function printFields(fields: Readonly<Record<string, string | readonly string[]>>): void {
  printTable(
    Object.entries(fields).flatMap(([name, value]) =>
      [value]
        .flat()
        .filter((entry) => entry !== "")
        .map((entry, index) => [index === 0 ? name : "", entry]),
    ),
  );
}

export function timeText(time: Timestamp | undefined): string {
  return time ? timestampDate(time).toISOString().replace(/\.\d+/, "") : "";
}

/** For a time before which something cannot happen. It is rounded up, as in the server's reasons. */
export function earliestTimeText(time: Timestamp | undefined): string {
  return timeText(time && timestampFromMs(Math.ceil(timestampMs(time) / 1_000) * 1_000));
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The start of a list that may be too long for a table's cell. */
export function abridged(entries: readonly string[], shown = 3): string {
  const rest = entries.length - shown;
  return entries.slice(0, shown).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

export function shortened(detail: string): string {
  if (detail.length <= LONGEST_DETAIL) return detail;
  return `${detail.slice(0, LONGEST_DETAIL).replace(/ \S*$/, "")} … (--json has the rest)`;
}
