const EXAMPLE = "such as postgres://user:password@host:5432/database, with special characters percent-encoded";

/** A database URL to connect with, and a name for it that is safe to print. Errors never repeat the URL. */
export function parseDatabaseUrl(text: string): { url: string; label: string } {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // An unescaped `/`, `?` or `#` in a password moves the rest of it into the parts that are printed.
  const misplaced = url !== undefined && (url.pathname.includes("@") || url.hash !== "" || /^[^=]*@/.test(url.search));
  if (!url || misplaced || !/^postgres(ql)?:\/\//i.test(url.href)) {
    throw new Error(`the database URL is not valid; give one ${EXAMPLE}`);
  }
  // Replicas know each other's connections by this name.
  if (url.searchParams.has("application_name")) url.searchParams.delete("application_name");
  return { url: url.href, label: `${url.host}${url.pathname}` };
}
