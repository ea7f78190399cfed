// Times are milliseconds since the epoch everywhere but in the tables.

export function fromMillis(expression: string): string {
  return `to_timestamp(${expression}::float8 / 1000)`;
}

export function toMillis(expression: string): string {
  return `round(date_part('epoch', ${expression}) * 1000)`;
}

/** The SQLSTATE of an error that PostgreSQL reported. */
export function sqlState(error: unknown): string | undefined {
  const code = error instanceof Error && "code" in error ? error.code : undefined;
  return typeof code === "string" && /^[0-9A-Z]{5}$/.test(code) ? code : undefined;
}
/** An escape string, which reads the same whatever `standard_conforming_strings` is. */
export function literal(text: string): string {
  // The protocol ends a statement at a NUL.
  if (text.includes("\0")) throw new Error("a NUL cannot be sent to PostgreSQL");
  return `E'${text.replaceAll("\\", "\\\\").replaceAll("'", "''")}'`;
}

export function textArray(texts: Iterable<string>): string {
  return `array[${Array.from(texts, literal).join(",")}]::text[]`;
}
