import pg from "pg";
import { urlsToTry } from "./tls-modes.js";

const CONNECT_MS = 3_000;
/** After this long without traffic, TCP starts to ask whether the server is still there. */
const KEEPALIVE_MS = 10_000;
const NO_TLS = "ERR_SSL_NOT_OFFERED";
const NOT_IN_HBA = "28000";
const UNBOUND = "channel_binding=require needs TLS and a SCRAM password, and the server did not ask for both";

/** Opens one connection. */
export type Connect = (config?: pg.ClientConfig) => Promise<pg.Client>;

/**
 * pg binds the channel if the server offers that, but goes on if it does not. This ends such a login before the
 * password is sent, and returns a test of whether the login was bound.
 */
function insistOnBinding({ connection }: pg.Client): () => boolean {
  let bound = false;
  const refuse = (): void => void connection.stream.destroy(new Error(UNBOUND));
  connection
    .on("authenticationCleartextPassword", refuse)
    .on("authenticationMD5Password", refuse)
    .on("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) => {
      if (!mechanisms.includes("SCRAM-SHA-256-PLUS")) refuse();
    })
    .on("authenticationSASLFinal", () => {
      bound = true;
    });
  return () => bound;
}

async function open(connectionString: string, binding: string, config?: pg.ClientConfig): Promise<pg.Client> {
  const client = new pg.Client({
    connectionString,
    application_name: "caproute",
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEPALIVE_MS,
    ...config,
  });
  // pg tells TLS the host only if it is a name, so an IP address would be checked as "localhost".
  if (client.ssl) Object.assign(client.ssl, { host: client.host });
  Object.assign(client, { enableChannelBinding: Boolean(client.ssl) && binding !== "disable" });
  // An error also fails the statement in progress, and ends the connection.
  client.on("error", () => client.connection.stream.destroy());
  const isBound = binding === "require" ? insistOnBinding(client) : undefined;
  // pg gives neither a timeout nor a server without TLS a code, so both are noticed here.
  const late = Object.assign(new Error("it did not answer in time"), { code: "ETIMEDOUT" });
  const timer = setTimeout(() => client.connection.stream.destroy(late), CONNECT_MS).unref();
  let offersTls = true;
  if (client.ssl) client.connection.stream.once("data", (answer: Buffer) => (offersTls = answer.toString() !== "N"));
  try {
    await client.connect();
    if (isBound?.() === false) throw new Error(UNBOUND);
    return client;
  } catch (error) {
    client.connection.stream.destroy();
    throw offersTls ? error : Object.assign(error as Error, { code: NO_TLS });
  } finally {
    clearTimeout(timer);
  }
}

/** Connects to a URL as psql would. */
export function connectorFor(url: URL): Connect {
  const [first, withoutTls] = urlsToTry(url);
  const binding = url.searchParams.get("channel_binding") || process.env.PGCHANNELBINDING || "disable";
  if (!["disable", "prefer", "require"].includes(binding))
    throw new Error("its channel_binding is not known; give disable, prefer or require");
  return (config) =>
    open(first, binding, config).catch((error: NodeJS.ErrnoException) => {
      const refused = error.code === NOT_IN_HBA;
      if (!withoutTls || !(refused || error.code?.startsWith("ERR_SSL"))) throw error;
      return open(withoutTls, binding, config).catch((second: NodeJS.ErrnoException) => {
        // "No entry without encryption" would hide why the encrypted login failed.
        throw refused && second.code === NOT_IN_HBA ? error : second;
      });
    });
}
