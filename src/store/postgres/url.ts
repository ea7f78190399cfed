const EXAMPLE = "such as postgres://user:password@host:5432/database, with special characters percent-encoded";
const SEVERAL_HOSTS =
  "the database URL names several hosts, and caproute takes one; give a name or a proxy that always leads to the primary";

/** libpq's parameters that choose or check the server. pg would pass over them in silence. */
const UNSUPPORTED = ["hostaddr", "service", "sslcrl", "sslcrldir", "require_auth", "requirepeer", "requiressl"];

interface DatabaseUrl {
  readonly url: URL;
  /** A name for it that is safe to print. */
  readonly label: string;
}

/** psql takes a user or a port without a host, as in `postgres://me@/db?host=/run/postgresql`, and `URL` does not. */
function withHost(text: string): string {
  const host = encodeURIComponent(process.env.PGHOST || "localhost");
  return text.replace(/^\w+:\/\/([^/?#]*@)?(?=(:\d+)?([/?]|$))/, (start) => start + host);
}

/** pg decodes these parts, and throws if their escapes are not UTF-8. */
function isDecodable({ username, password, hostname, pathname }: URL): boolean {
  try {
    decodeURIComponent([username, password, hostname, pathname].join(" "));
    return true;
  } catch {
    return false;
  }
}

/** Errors never repeat the URL. */
export function parseDatabaseUrl(text: string): DatabaseUrl {
  if (/^\w+:\/\/([^/?#]*@)?[^/?#@,]*,[^/?#@]*([/?][^@]*)?$/.test(text)) throw new Error(SEVERAL_HOSTS);
  // At a stray `%`, pg would encode the whole URL a second time.
  const whole = withHost(text.trim()).replace(/%(?![0-9a-f]{2})/gi, "%25");
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  // An unescaped `/`, `?` or `#` in a password moves the rest of it into the parts that are printed.
  const misplaced = url !== undefined && (url.pathname.includes("@") || url.hash !== "" || /^[^=]*@/.test(url.search));
  if (!url || misplaced || !isDecodable(url) || !/^postgres(ql)?:\/\//i.test(url.href)) {
    throw new Error(`the database URL is not valid; give one ${EXAMPLE}`);
  }
  const parameters = url.searchParams;
  if (parameters.get("host")?.includes(",")) throw new Error(SEVERAL_HOSTS);
  const unsupported =
    parameters.get("gssencmode") === "require"
      ? "gssencmode=require"
      : UNSUPPORTED.find((name) => parameters.has(name));
  if (unsupported) throw new Error(`the database URL has ${unsupported}, which caproute cannot honour; remove it`);
  // pg would open the database that is named after the user instead.
  if (parameters.has("dbname")) url.pathname = `/${encodeURI(parameters.get("dbname") ?? "")}`;
  // Replicas know each other's connections by this name.
  parameters.delete("application_name");
  // Given a folder there and a host here, pg would take the folder for the start of the database's name.
  if (parameters.get("host")) url.hostname = "localhost";
  const host = parameters.get("host") || url.hostname.replace(/%2f/gi, "/");
  const port = parameters.get("port") || url.port;
  return { url, label: `${host}${port && `:${port}`}${url.pathname}` };
}
