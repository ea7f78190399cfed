import { invalidOption } from "./error.js";
import { checkOptions, type Keys } from "./known-keys.js";
import { isToken, type TokenFunction } from "./token-source.js";

export interface ClientOptions {
  /** The HTTP port for `connect`, the gRPC port for `grpc`. Several replicas share the namespaces between them. */
  readonly url: string | readonly string[];
  /** Unset means `connect`. */
  readonly protocol?: "connect" | "grpc";
  /** For requests that name none. Unset means the token's, else `default`. */
  readonly namespace?: string;
  /** Sent as a Bearer header. A function is asked again once a second while calls are made, and after a refusal. */
  readonly token?: string | TokenFunction;
  /** PEM certificates to trust for `https` URLs, in place of Node's own. */
  readonly ca?: string | Buffer;
  /** Sent with every call. */
  readonly headers?: Readonly<Record<string, string>>;
  /** How long one attempt may take, beyond any wait it asks for. Shorter leaves a silent replica sooner. Unset means 10 s. */
  readonly timeoutMs?: number;
  /** For how long a call that is safe to repeat starts new attempts. 0 means one attempt. Unset means 30 s. */
  readonly retryMs?: number;
}

export const CLIENT_KEYS: Keys<ClientOptions> = {
  url: true,
  protocol: true,
  namespace: true,
  token: true,
  ca: true,
  headers: true,
  timeoutMs: true,
  retryMs: true,
};

/** The options, checked and with their defaults. */
export interface Settings {
  readonly urls: readonly URL[];
  readonly protocol: "connect" | "grpc";
  readonly namespace: string;
  readonly ca: string | Buffer | undefined;
  readonly headers: Headers;
  /** A token that never changes is among the headers. */
  readonly token: TokenFunction | undefined;
  readonly timeoutMs: number;
  readonly retryMs: number;
}

export const DAY_MS = 86_400_000;

export function checkedMs(value: number, field: string, least: number): number {
  if (typeof value === "number" && value >= least && value <= DAY_MS) return Math.round(value);
  throw invalidOption(field, `is ${String(value)}; give milliseconds from ${least} to ${DAY_MS}`);
}

/** `base` with `extra` laid over it. */
export function headersWith(base: Headers, extra: ConstructorParameters<typeof Headers>[0]): Headers {
  if (extra === undefined) return base;
  try {
    return new Headers({ ...Object.fromEntries(base), ...Object.fromEntries(new Headers(extra)) });
  } catch {
    // The original error quotes the value, which may be a secret.
    throw invalidOption("headers", "has a name or a value that HTTP does not allow");
  }
}

function urlOf(text: string, { protocol, ca }: ClientOptions): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.username || url?.password) throw invalidOption("url", "must not hold a user or password; use token");
  if (url?.protocol !== "http:" && url?.protocol !== "https:")
    throw invalidOption("url", `${JSON.stringify(text)} is not an HTTP address; write it like http://127.0.0.1:8080`);
  if (protocol === "grpc" && url.pathname !== "/") throw invalidOption("url", "has a path, which gRPC cannot use");
  if (ca !== undefined && url.protocol === "http:") throw invalidOption("ca", `is set, but ${url.origin} is not https`);
  return url;
}

export function settingsOf(options: ClientOptions): Settings {
  checkOptions(options, CLIENT_KEYS);
  const { protocol = "connect", namespace = "", token, ca, timeoutMs = 10_000, retryMs = 30_000 } = options;
  if (protocol !== "connect" && protocol !== "grpc")
    throw invalidOption("protocol", `is ${JSON.stringify(protocol)}; give "connect" or "grpc"`);
  const urls = [options.url ?? []].flat().map((text) => urlOf(text, options));
  if (urls.length === 0) throw invalidOption("url", "is missing; give the address of at least one replica");
  if (token !== undefined && typeof token !== "function" && !isToken(token))
    throw invalidOption("token", "is empty, or holds a space or a character outside ASCII; give it without Bearer");
  const headers = headersWith(new Headers(isToken(token) ? { authorization: `Bearer ${token}` } : {}), options.headers);
  return {
    urls,
    protocol,
    namespace,
    ca,
    headers,
    token: typeof token === "function" && !headers.has("authorization") ? token : undefined,
    timeoutMs: checkedMs(timeoutMs, "timeoutMs", 1),
    retryMs: checkedMs(retryMs, "retryMs", 0),
  };
}
