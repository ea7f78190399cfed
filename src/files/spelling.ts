import { distance } from "fastest-levenshtein";

/** Makes `allow_all`, `allowAll`, `allow-all` and `Allow All` one key. */
export function looseKey(text: string): string {
  return text.toLowerCase().replace(/[\s_-]/g, "");
}

/** The remedy for an unknown word: the nearest known one, or else all of them. */
export function spellingHint(word: string, known: readonly string[]): string {
  const key = looseKey(word).slice(0, 64);
  const [nearest] = known
    .map((name) => ({ name, edits: distance(key, looseKey(name)) }))
    .sort((a, b) => a.edits - b.edits);
  // Two edits make "put" into "get".
  return nearest && nearest.edits <= Math.max(nearest.name.length < 4 ? 1 : 2, key.length / 3)
    ? `did you mean "${nearest.name}"?`
    : `write one of ${known.join(", ")}`;
}
