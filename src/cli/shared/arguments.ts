import type { DescEnum } from "@bufbuild/protobuf";
import { type Argument, InvalidArgumentError, type Option } from "commander";
import { DURATION_FORM, readDuration } from "../../sdk/duration.js";
import { enumWords, readEnum } from "./enums.js";

/** A Duration holds 10,000 years. */
const LONGEST_MS = 315_576_000_000_000;

export function parseDuration(text: string): number {
  const ms = readDuration(text);
  if (ms === undefined) throw new InvalidArgumentError(`Write ${DURATION_FORM}.`);
  if (ms > LONGEST_MS) throw new InvalidArgumentError("Write a duration of under 10,000 years.");
  return ms;
}

export function parseInteger(text: string): number {
  if (!/^[+-]?\d{1,9}$/.test(text)) throw new InvalidArgumentError("Write a whole number of at most nine digits.");
  return Number(text);
}

export function parseCount(text: string): number {
  const count = parseInteger(text);
  if (count < 1) throw new InvalidArgumentError("Write 1 or more.");
  return count;
}

/** `choices` narrows the values, and is what completion offers. */
export function parseEnum(schema: DescEnum, choices = enumWords(schema)): (text: string) => number {
  function parse(text: string): number {
    const value = readEnum(schema, text);
    if (value !== undefined && choices.some((choice) => readEnum(schema, choice) === value)) return value;
    throw new InvalidArgumentError(`Write one of ${choices.join(", ")}.`);
  }
  return Object.assign(parse, { choices });
}

/** The words that an option or an argument takes, if they are known. */
export function choicesOf({ argChoices, parseArg }: Option | Argument): readonly string[] | undefined {
  return argChoices ?? (parseArg as { choices?: readonly string[] } | undefined)?.choices;
}

/** The API reads empty text as "not given", so an unset shell variable would drop a pin or a parent. */
export function parseName(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It is empty; give a value, or leave the option out.");
  return text;
}

export function collect(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, parseName(text)];
}

export function parseAmount(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text))
    throw new InvalidArgumentError("Write a number from 0 up, without separators, such as 4000 or 0.25.");
  return Number(text);
}

function pairOf(text: string, form: string): [string, string] {
  const split = text.indexOf("=");
  if (split < 1) throw new InvalidArgumentError(`Write ${form}.`);
  if (text.startsWith("__proto__="))
    throw new InvalidArgumentError("JavaScript cannot carry that key; choose another.");
  return [text.slice(0, split), text.slice(split + 1)];
}

export function collectLabel(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const [key, value] = pairOf(text, "key=value");
  return { ...earlier, [key]: value };
}

export function collectClaim(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const [name, pattern] = pairOf(text, "name=pattern, such as groups=staff");
  if (Object.hasOwn(earlier, name))
    throw new InvalidArgumentError("Give each claim once; for either of two, make two bindings.");
  return { ...earlier, [name]: pattern };
}

export function collectCost(text: string, earlier: Readonly<Record<string, number>> = {}): Record<string, number> {
  const [unit, amount] = pairOf(text, "unit=amount, such as tokens=4000");
  if (Object.hasOwn(earlier, unit)) throw new InvalidArgumentError("Give each unit once, with its whole amount.");
  return { ...earlier, [unit]: parseAmount(amount) };
}

/** Breaks a command before a flag, as a shell allows, so that it fits 80 columns. */
function folded(line: string): string {
  const at = line.length > 80 ? line.lastIndexOf(" --", 78) : -1;
  return at < 8 ? line : `${line.slice(0, at)} \\\n${folded(`   ${line.slice(at)}`)}`;
}

/** The examples that end a command's help. */
export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => folded(`  caproute ${line}`)).join("\n")}`;
}
