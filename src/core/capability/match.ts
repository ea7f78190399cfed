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
  for (const piece of pieces.slice(1, -1)) {
    const found = subject.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return at <= subject.length - tail.length;
}

/** Compiles a pattern in which `*` matches any run of characters and nothing else is special. */
export function compile(pattern: string): Matcher {
  const pieces = pattern.split(/\*+/);
  const [prefix = "", second] = pieces;
  if (pieces.length === 1) return (subject) => subject === pattern;
  if (pieces.length === 2 && second === "") return (subject) => subject.startsWith(prefix);
  // Beyond two wildcards a backtracking regex can run for seconds.
  if (pieces.length > 3 || STAND_INS.test(pattern)) return (subject) => holdsInOrder(pieces, subject);

  let expression: RegExp | undefined;
  return (subject) => {
    // The time of two wildcards grows with the square of the subject, which a stand-in would also confuse.
    if (subject === "" || subject.length > 512 || STAND_INS.test(subject)) return holdsInOrder(pieces, subject);
    expression ??= picomatch.makeRe(pieces.map(disguise).join("*"), { dot: true, flags: "s" });
    return expression.test(disguise(subject));
  };
}

function compileAny(patterns: readonly string[]): Matcher {
  const matchers = patterns.map(compile);
  return (subject) => matchers.some((matches) => matches(subject));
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
