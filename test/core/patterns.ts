// Patterns for the reference model.
export function matches(pattern: string, subject: string): boolean {
  const characters = [...subject];
  let reached = [true, ...characters.map(() => false)];
  for (const symbol of pattern) {
    const first = reached.indexOf(true);
    const before = reached;
    reached = before.map((_, at) =>
      symbol === "*" ? first >= 0 && at >= first : before[at - 1] === true && characters[at - 1] === symbol,
    );
  }
  return reached.at(-1) === true;
}

const answers = new Map<string, boolean>();

export function anyMatches(patterns: readonly string[], subject: string): boolean {
  return patterns.some((pattern) => {
    const pair = `${pattern} ${subject}`;
    if (!answers.has(pair)) answers.set(pair, matches(pattern, subject));
    return answers.get(pair);
  });
}

export function specificity(pattern: string): number {
  return [...pattern].filter((symbol) => symbol !== "*").length + (pattern.includes("*") ? 0 : 1);
}

/** The patterns that match, the best first. */
export function matching(patterns: Iterable<string>, subject: string): string[] {
  return [...patterns]
    .filter((pattern) => anyMatches([pattern], subject))
    .sort()
    .sort((a, b) => specificity(b) - specificity(a));
}
