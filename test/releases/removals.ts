/** Names of a release that were taken away on purpose. */
export interface Removal {
  /** Lines of its `surface.txt`. */
  readonly names: readonly string[];
  /** How its entry in the changelog begins. */
  readonly changelog: string;
}

/** What is wrong, given the names that a release had and those that there are now. */
export function lossesOf(
  had: readonly string[],
  has: readonly string[],
  removals: readonly Removal[],
  changelog: string,
): string[] {
  const removed = removals.flatMap(({ names }) => names);
  const entries = changelog.split(/^(?=- |#)/m);
  const isExplained = ({ changelog: start }: Removal): boolean =>
    start !== "" && entries.some((entry) => entry.startsWith(`- ${start}`) && entry.includes("Upgrade:"));
  return [
    ...had.filter((name) => !has.includes(name) && !removed.includes(name)).map((name) => `gone: ${name}`),
    ...removed.filter((name) => has.includes(name) || !had.includes(name)).map((name) => `not a removal: ${name}`),
    ...removed.filter((name) => name.startsWith("migration ")).map((name) => `never to be removed: ${name}`),
    ...removals.filter((removal) => !isExplained(removal)).map((removal) => `no upgrade step: ${removal.changelog}`),
  ];
}
