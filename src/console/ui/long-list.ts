/** A longer list of options is cut here, and gets a search box. */
export const MOST_OPTIONS = 100;

export function cutNote(matches: number): string | undefined {
  if (matches <= MOST_OPTIONS) return undefined;
  return `The first ${MOST_OPTIONS} of ${matches.toLocaleString("en")}. Search for the others.`;
}
