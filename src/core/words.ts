/** A caller's text for an error message: quoted, escaped and cut short. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 77)}...` : text);
}

/** Counts in code points, but never spreads a huge text into an array of them. */
export function isLongerThan(text: string, most: number): boolean {
  return text.length > most && (text.length > 2 * most || [...text].length > most);
}

/** "a", "a and b", "a, b and c". */
export function listOf(items: readonly string[], conjunction = "and"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

export function countOf(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** Orders by UTF-16 code unit, which no locale or library version changes. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** A property's name as the contract spells it. */
export function snakeCase(property: string): string {
  return property.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** A time in RFC 3339, rounded up to a second. */
export function timeText(millis: number): string {
  // biome-ignore lint/style/noRestrictedGlobals: this formats a time, and reads no clock
  return new Date(Math.ceil(millis / 1_000) * 1_000).toISOString().replace(".000", "");
}

/** One step of the path to a JSON value: `.id`, `[0]` or `["order id"]`. */
export function pathStep(key: string | number): string {
  if (typeof key === "number") return `[${key}]`;
  return /^[a-z_]\w{0,79}$/i.test(key) ? `.${key}` : `[${quote(key)}]`;
}

/** As `trim`, but a copy. V8's is a view of the whole, so a short name would keep megabytes of padding alive. */
export function trimmed(text: string): string {
  const inner = text.trim();
  return inner.length === text.length ? text : JSON.parse(JSON.stringify(inner));
}
