/** Makes `allow_all`, `allowAll`, `allow-all` and `Allow All` one key. */
export function looseKey(text: string): string {
  return text.toLowerCase().replace(/[\s_-]/g, "");
}

function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 1; row <= a.length; row++) {
    const current = [row];
    for (let column = 1; column <= b.length; column++) {
      const replaced = (above[column - 1] ?? 0) + (a[row - 1] === b[column - 1] ? 0 : 1);
      current.push(Math.min(replaced, (above[column] ?? 0) + 1, (current[column - 1] ?? 0) + 1));
    }
    above = current;
  }
  return above[b.length] ?? 0;
}

/** The remedy for an unknown word: the nearest known one, or else all of them. */
export function spellingHint(word: string, known: readonly string[]): string {
  const key = looseKey(word).slice(0, 64);
  const [nearest] = known
    .map((name) => ({ name, distance: editDistance(key, looseKey(name)) }))
    .sort((a, b) => a.distance - b.distance);
  return nearest && nearest.distance <= Math.max(2, key.length / 3)
    ? `did you mean "${nearest.name}"?`
    : `write one of ${known.join(", ")}`;
}
