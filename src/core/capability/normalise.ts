import { invalid } from "../rejection.js";
import { isLongerThan, quote, trimmed } from "../words.js";

export const FLOWS = ["action", "report", "job", "tool", "skill"] as const;

const MAX_CAPABILITY = 255;
const MOST_REPEATS = 10_000;
const MAX_NAME = 128;
const MAX_REQUIREMENTS = 32;
const ALREADY_NORMAL = /^[!-@[-~]+$/;
const CONTROL = /\p{Cc}/u;

/** No language puts more marks on one letter, and the time to put them in order grows with their square. */
const MOST_MARKS = 31;
const MARKS = /\p{M}{4,1024}/gu;

/** NFC, but for piles of marks, which stay as they are. */
function composed(text: string): string {
  if (text.length <= MOST_MARKS) return text.normalize("NFC");
  let done = "";
  let from = 0;
  for (const { 0: marks, index } of text.matchAll(MARKS)) {
    if (!isLongerThan(marks, MOST_MARKS)) continue;
    done += text.slice(from, index).normalize("NFC") + marks;
    from = index + marks.length;
  }
  return done + text.slice(from).normalize("NFC");
}

/** Text in lower case, such that a part of it reads the same alone and within the whole. */
export function caseless(text: string): string {
  // Lower-casing can undo a composition, and writes sigma in two ways, by what follows it.
  return composed(composed(text).toLowerCase()).replaceAll("ς", "σ");
}

/** The one spelling of a pattern, requirement, principal or name. */
export function canonical(text: string): string {
  return ALREADY_NORMAL.test(text) ? text : caseless(trimmed(text));
}

function normalise(text: string, field: string, maxLength: number): string {
  const normal = canonical(text);
  if (normal === "") throw invalid(field, "is empty; give it a value");
  if (isLongerThan(normal, maxLength))
    throw invalid(field, `${quote(text)} is over ${maxLength} characters; shorten it`);
  if (CONTROL.test(normal)) throw invalid(field, `${quote(text)} holds a control character; remove it`);
  return normal;
}

function literal(text: string, field: string, maxLength: number, remedy: string): string {
  const normal = normalise(text, field, maxLength);
  if (normal.includes("*")) throw invalid(field, `${quote(text)} holds a *; ${remedy}`);
  return normal;
}

export function normalisePattern(text: string, field: string): string {
  return normalise(text, field, MAX_CAPABILITY);
}

export function normaliseRequirement(text: string, field: string): string {
  return literal(text, field, MAX_CAPABILITY, "only patterns have wildcards, so name exactly what the work needs");
}

export function normalisePrincipal(text: string, field: string): string {
  return literal(text, field, MAX_CAPABILITY, "name one principal");
}

/** The name of an agent, group, rule or anything else that is put by name. */
export function normaliseName(text: string, field: string): string {
  return literal(text, field, MAX_NAME, "names have no wildcards");
}

/** Normalises each entry and drops duplicates, keeping the order. */
export function normaliseList(
  texts: readonly string[],
  field: string,
  most: number,
  each: (text: string, field: string) => string,
): string[] {
  if (texts.length > most + MOST_REPEATS) throw invalid(field, `has ${texts.length} entries; give at most ${most}`);
  const entries = texts.map((text, at) => each(text, `${field}[${at}]`));
  const distinct = entries.length > 1 ? [...new Set(entries)] : entries;
  if (distinct.length > most) throw invalid(field, `has ${distinct.length} entries; give at most ${most}`);
  return distinct;
}

export function normalisePatterns(texts: readonly string[], field: string, most: number): string[] {
  return normaliseList(texts, field, most, normalisePattern).sort();
}

export function normaliseRequirements(texts: readonly string[], field: string): string[] {
  if (texts.length === 0) throw invalid(field, "is empty; name what the work needs, such as action:auto-tag");
  return normaliseList(texts, field, MAX_REQUIREMENTS, normaliseRequirement);
}
