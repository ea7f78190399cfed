import { canonical } from "../../core/capability/normalise.js";
import { invalid } from "../../core/rejection.js";
import { isLongerThan, quote, trimmed } from "../../core/words.js";

const LONGEST = 255;
const PLACE = /\{([^{}]+)\}/;
/** What a principal would lose or change: capitals, spaces, `*` and all beyond ASCII. And `%`, which writes them. */
const UNSAFE = /[^!-$&-)+-@[-~]/gu;
const SEPARATOR = /^[:/|@#+=,;~._-]/;
const LONE_SURROGATE = /\p{Cs}/u;

const percentEncoded = (character: string): string => Buffer.from(character).toString("hex").replace(/../g, "%$&");

/** Text and the names of claims in turn, beginning and ending with text. */
const partsOf = (template: string): string[] => template.split(PLACE);

export function claimsIn(template: string): string[] {
  return partsOf(template).filter((_, at) => at % 2 === 1);
}

/** Checks a principal that holds claims. Its text is put in lower case, and the claims' names stay as they are. */
export function normaliseTemplate(text: string, field: string): string {
  const parts = partsOf(trimmed(text));
  const refuse = (fault: string) => invalid(field, `${quote(text)} ${fault}`);
  const normal = parts.map((part, at) => {
    if (at % 2 === 1) {
      if (part !== trimmed(part)) throw refuse("has spaces around a claim's name; write it as in user:{sub}");
      return `{${part}}`;
    }
    if (/[{}]/.test(part)) throw refuse("has a stray brace; write a claim as in user:{sub}");
    if (at > 0 && at < parts.length - 1 && !SEPARATOR.test(part))
      throw refuse("does not show where one claim ends; put a mark such as / or : after it");
    return canonical(part);
  });
  return normal.join("");
}

/** The last claim ends where the closing text begins. Any other ends at its separator, which it therefore cannot hold. */
function fill(template: string, textOf: (claim: string, encode: (value: string) => string) => string): string {
  const parts = partsOf(template);
  const filled = parts.map((part, at) => {
    if (at % 2 === 0) return part;
    const separator = at < parts.length - 2 ? parts[at + 1]?.[0] : undefined;
    return textOf(part, (value) => {
      const safe = value.replace(UNSAFE, percentEncoded);
      return separator ? safe.replaceAll(separator, percentEncoded) : safe;
    });
  });
  return filled.join("");
}

/** The principal for these claims, from which they could be read back. Nothing if one is not text, or it is too long. */
export function principalFrom(template: string, claimOf: (name: string) => unknown): string | undefined {
  const isUsable = (value: unknown): boolean =>
    typeof value === "string" && value !== "" && value.length <= LONGEST && !LONE_SURROGATE.test(value);
  if (!claimsIn(template).every((name) => isUsable(claimOf(name)))) return undefined;
  const principal = fill(template, (name, encode) => encode(claimOf(name) as string));
  return isLongerThan(principal, LONGEST) || canonical(principal) !== principal ? undefined : principal;
}

/** A pattern that matches every principal that a template can give, when its claims match these patterns. */
export function reachOf(template: string, patterns: readonly (readonly [string, string])[]): string {
  const patternOf = new Map(patterns);
  const reach = fill(template, (name, encode) => (patternOf.get(name) ?? "*").split("*").map(encode).join("*"));
  return reach.replace(/\*+/g, "*");
}
