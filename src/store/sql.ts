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
