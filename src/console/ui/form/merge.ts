/** What a form's controls hold, by the names that the fields have in the request. It must survive JSON. */
export type Values = Readonly<Record<string, unknown>>;

export const same = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other);

export function isList(value: unknown): value is readonly string[] {
  return Array.isArray(value) && value.every((entry) => typeof entry === "string");
}

export function without(list: readonly string[], others: readonly string[]): string[] {
  const gone = new Set(others);
  return list.filter((entry) => !gone.has(entry));
}

export function changedIn(before: Values, after: Values): string[] {
  return Object.keys(after).filter((name) => !same(before[name], after[name]));
}

/** Two edits of `base` as one. A list of texts gets both sides' additions and removals. A clash keeps `mine`. */
export function merge<V extends Values>(base: V, mine: V, theirs: V): { merged: V; clashes: string[] } {
  const merged: Record<string, unknown> = { ...theirs };
  const clashes: string[] = [];
  for (const name of changedIn(base, mine)) {
    const [was, my, their] = [base[name], mine[name], theirs[name]];
    merged[name] = my;
    if (same(their, was) || same(their, my)) continue;
    if (isList(was) && isList(my) && isList(their))
      merged[name] = [...without(their, without(was, my)), ...without(my, [...was, ...their])];
    else clashes.push(name);
  }
  return { merged: merged as V, clashes };
}
