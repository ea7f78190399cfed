// A binding's claims as lines of `name=pattern`. A name that holds a `=` is in double quotes.
const CLAIM = /^(?:"((?:[^"\\]|\\.)+)"|([^=]+?))\s*=\s*(.+)$/;

export function claimLines(claims: Readonly<Record<string, string>> = {}): string[] {
  return Object.entries(claims).map(
    ([name, pattern]) => `${/^"|=/.test(name) ? JSON.stringify(name) : name}=${pattern}`,
  );
}

function claimOf(line: string): [name: string, pattern: string] {
  const [, quoted, bare = "", pattern = ""] = CLAIM.exec(line) ?? [];
  return [quoted?.replace(/\\(["\\])/g, "$1") ?? bare, pattern];
}

/** A line that was left as it is keeps its stored pattern, with any spaces at its ends. */
export function claimsIn(
  lines: readonly string[],
  stored: Readonly<Record<string, string>> = {},
): Record<string, string> {
  const entries = Object.entries(stored);
  const known = new Map(claimLines(stored).map((line, at) => [line, entries[at]]));
  return Object.fromEntries(lines.map((line) => known.get(line) ?? claimOf(line)));
}

export function claimsFault(lines: readonly string[]): string | undefined {
  const names = lines.map((line) => claimOf(line)[0]);
  if (names.includes("")) return `Write "${lines[names.indexOf("")]}" as name=pattern.`;
  const twice = names.find((name, at) => names.indexOf(name) < at);
  return twice && `"${twice}" is there twice. A claim has one pattern: for either of two, make two bindings.`;
}
