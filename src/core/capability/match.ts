import picomatch from "picomatch";

export type Matcher = (subject: string) => boolean;

// picomatch matches paths, and gives most punctuation a meaning. It is shown private-use code points instead.
const PUNCTUATION = /[!-)+-/:-@[-`{-~]/g;
const STAND_INS = /[\ue000-\ue07f]/;

function disguise(text: string): string {
  return text.replace(PUNCTUATION, (mark) => String.fromCharCode(0xe000 + mark.charCodeAt(0)));
}

function holdsInOrder(pieces: readonly string[], subject: string): boolean {
  const head = pieces[0] ?? "";
  const tail = pieces.at(-1) ?? "";
  if (!subject.startsWith(head) || !subject.endsWith(tail)) return false;
  let at = head.length;
  for (let next = 1; next < pieces.length - 1; next++) {
    const piece = pieces[next] as string;
    const found = subject.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return at <= subject.length - tail.length;
}

/** picomatch's expressions backtrack: with two wildcards, or one before a long tail, their time grows with a square. */
const LONGEST_EXPRESSION = 32;
/** Up to this many patterns, trying each is quicker than looking the subject up. */
const FEW = 8;

/** Whether only trying it on a subject can tell if it matches, because something follows a wildcard. */
export function hasInnerWildcard(pattern: string): boolean {
  const star = pattern.indexOf("*");
  return star >= 0 && star < pattern.length - 1;
}

export function innerWildcardsIn(patterns: readonly string[]): number {
  return patterns.filter(hasInnerWildcard).length;
}

/** Compiles a pattern in which `*` matches any run of characters and nothing else is special. */
export function compile(pattern: string): Matcher {
  const pieces = pattern.split(/\*+/);
  const [head = "", tail = ""] = pieces;
  if (pieces.length === 1) return (subject) => subject === pattern;
  if (pieces.length === 2 && tail === "") return (subject) => subject.startsWith(head);
  if (pieces.length > 2 || pattern.length > LONGEST_EXPRESSION || STAND_INS.test(pattern))
    return (subject) => holdsInOrder(pieces, subject);

  let expression: RegExp | undefined;
  return (subject) => {
    // Most patterns are never compiled this way, since most subjects end otherwise.
    if (!subject.endsWith(tail)) return false;
    if (subject.length > 512 || STAND_INS.test(subject)) return holdsInOrder(pieces, subject);
    expression ??= picomatch.makeRe(pieces.map(disguise).join("*"), { dot: true, flags: "s" });
    return expression.test(disguise(subject));
  };
}

function tryEach(patterns: readonly string[]): Matcher {
  const matchers = patterns.map(compile);
  return (subject) => matchers.some((matches) => matches(subject));
}

function compileAny(patterns: readonly string[]): Matcher {
  if (patterns.length <= FEW) return tryEach(patterns);
  const plain = new Set(patterns.filter((pattern) => !hasInnerWildcard(pattern)));
  const prefixLengths = [...new Set(Array.from(plain, (pattern) => pattern.indexOf("*")))].filter((at) => at >= 0);
  const matchesInner = tryEach(patterns.filter(hasInnerWildcard));
  return (subject) =>
    plain.has(subject) ||
    prefixLengths.some((length) => plain.has(`${subject.slice(0, length)}*`)) ||
    matchesInner(subject);
}

const compiled = new WeakMap<readonly string[], Matcher>();

/** Whether any of the patterns matches. The list is compiled once, so it must never be changed in place. */
export function matchesAny(patterns: readonly string[], subject: string): boolean {
  if (patterns.length === 0) return false;
  let matcher = compiled.get(patterns);
  if (!matcher) {
    matcher = compileAny(patterns);
    compiled.set(patterns, matcher);
  }
  return matcher(subject);
}

/** A pattern's count of characters other than `*`, plus one if it has no `*`. */
export function specificityOf(pattern: string): number {
  let count = pattern.includes("*") ? 0 : 1;
  for (const character of pattern) if (character !== "*") count++;
  return count;
}
