// Text that was pasted from a document can look like a name or a pattern and match nothing. Stored text stays as it is,
// so these checks are no part of the normaliser.
import { invalid } from "../rejection.js";
import { quote } from "../words.js";
import { canonical } from "./normalise.js";

/** All that prints as nothing, or as a space without being one. */
const INVISIBLE = /(?! )[\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
const JOINING_SCRIPTS = ["Arab", "Beng", "Deva", "Gujr", "Guru", "Knda", "Mlym", "Orya", "Sinh", "Taml", "Telu"];
const JOINING = `(?=[\\p{L}\\p{M}])[${JOINING_SCRIPTS.map((script) => `\\p{scx=${script}}`).join("")}]`;
/** Persian and the Indic scripts spell words with joiners, which change the shapes of the letters beside them. */
const SPELLING_JOINER = new RegExp(`(?<=${JOINING})(?:\\u200c|\\u200d)(?=${JOINING})`, "gu");
const QUOTE = "[\\p{Quotation_Mark}`´]";
/** One that opens the text or a part of it, touches a wildcard or a separator, or ends the text and has no partner. */
const STRAY_QUOTE = new RegExp(`(?<=^|[:/[(*]|, ?)${QUOTE}|${QUOTE}(?=[*,\\]])|${QUOTE}$(?<!${QUOTE}.+)`, "u");
const SEPARATOR = /[ ,;，；、،؛]/u;

const NAMES: Readonly<Record<string, string>> = {
  "\u00a0": "a no-break space",
  "\u00ad": "a soft hyphen",
  "\u200b": "a zero-width space",
  "\u200c": "a zero-width non-joiner",
  "\u200d": "a zero-width joiner",
  "\u200e": "a left-to-right mark",
  "\u200f": "a right-to-left mark",
  "\u2060": "a word joiner",
  "\ufeff": "a byte order mark",
};

function codeOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

function shown(text: string): string {
  return quote(text).replace(INVISIBLE, (character) => `<${codeOf(character)}>`);
}

/** What is wrong with a normalised name or pattern, as the rest of a sentence that its field begins. */
export type FlawFinder = (text: string) => string | undefined;

export const flawIn: FlawFinder = (text) => {
  const [invisible] = text.replace(SPELLING_JOINER, "").match(INVISIBLE) ?? [];
  if (invisible)
    return `${shown(text)} holds ${NAMES[invisible] ?? "an invisible character"} (${codeOf(invisible)}); type it again without that`;
  const [stray] = STRAY_QUOTE.exec(text) ?? [];
  return (
    stray && `${shown(text)} holds the quote ${stray} (${codeOf(stray)}), which would be part of it; remove the quotes`
  );
};

/** Two entries that were written as one deny neither. */
export const flawInDenial: FlawFinder = (text) => {
  const [separator] = SEPARATOR.exec(text) ?? [];
  const what = separator === " " ? "a space" : `the separator ${separator}`;
  const remedy = "give each as an entry of its own, or if it is one, write * for that character";
  return flawIn(text) ?? (separator && `${shown(text)} holds ${what}, and so looks like two entries; ${remedy}`);
};

/** Texts, or lists of them, by their fields' names. */
export type Texts = Readonly<Record<string, string | readonly string[]>>;

export function* flawsIn(texts: Texts, find = flawIn): Generator<{ field: string; text: string; flaw: string }> {
  for (const [name, value] of Object.entries(texts)) {
    for (const [at, given] of (typeof value === "string" ? [value] : value).entries()) {
      const text = canonical(given);
      const flaw = find(text);
      if (flaw) yield { field: typeof value === "string" ? name : `${name}[${at}]`, text, flaw };
    }
  }
}

/** Refuses flawed text in a message's fields, unless it is in use already. `prefix` is the message's path, with its dot. */
export function checkClean(prefix: string, texts: Texts, isInUse?: (text: string) => boolean, find = flawIn): void {
  for (const { field, text, flaw } of flawsIn(texts, find)) if (!isInUse?.(text)) throw invalid(prefix + field, flaw);
}
