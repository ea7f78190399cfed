import { X509Certificate } from "node:crypto";
import { dirname, resolve } from "node:path";
import { type Issuer, isSecureUrl } from "../api/issuer.js";
import { quote } from "../core/words.js";
import { readDocuments } from "../files/documents.js";
import { faultAt } from "../files/place.js";
import { readTextFile } from "../files/text.js";
import { childOf, described, type Tree, textOf } from "../files/tree.js";
import { readSettingFile } from "./setting-file.js";

const FIELDS = ["url", "audience", "client_id", "scopes", "trust_email", "jwks_url", "ca_file", "token_file"];

export interface IssuerSettings {
  readonly auth?: "none" | "token" | undefined;
  readonly oidcIssuer?: string | undefined;
  readonly oidcAudience?: string | undefined;
  readonly oidcClientId?: string | undefined;
  readonly oidcTrustEmail?: boolean | undefined;
  readonly oidcFile?: string | undefined;
}

/** The text is kept as written, since `iss` is compared with it letter for letter. */
function checkedUrl(name: string, text: string, { query = false } = {}): string {
  const url = /^https?:\/\/\S+$/.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url || url.username || url.password || text.includes("#") || (!query && text.includes("?")))
    throw new Error(`${name} is not a plain URL; give one such as https://login.example.com`);
  if (!isSecureUrl(url)) throw new Error(`${name} ${quote(text)} is not https, which only loopback may go without`);
  if (url.pathname.endsWith("/.well-known/openid-configuration"))
    throw new Error(`${name} is a discovery document's address; leave out /.well-known/openid-configuration`);
  return text;
}

function checkedSwitch(text: string): string {
  if (!/^(true|false)$/i.test(text)) throw new Error(`trust_email is ${quote(text)}; set it to true or false`);
  return text.toLowerCase();
}

function certificatesIn(path: string): string {
  const pem = readSettingFile("ca_file", path).toString();
  try {
    new X509Certificate(pem);
  } catch {
    throw new Error("ca_file holds no PEM certificate");
  }
  return pem;
}

function issuerOf(entry: Tree, folder: string): Issuer {
  if (entry.kind !== "mapping")
    throw faultAt(entry.place, `an issuer has a url and an audience, not ${described(entry)}`);
  for (const { key, place } of entry.entries.values())
    if (!FIELDS.includes(key)) throw faultAt(place, `an issuer has no ${quote(key)}; use ${FIELDS.join(", ")}`);

  function textIn(tree: Tree, key: string): string {
    const text = tree.kind === "scalar" && tree.value !== null ? textOf(tree)?.trim() : undefined;
    if (!text) throw faultAt(tree.place, `${key} must be one text, and not empty`);
    return text;
  }
  function field(key: string, check = (text: string) => text): string | undefined {
    const tree = childOf(entry, key);
    if (!tree) return undefined;
    const text = textIn(tree, key);
    try {
      return check(text);
    } catch (error) {
      throw faultAt(tree.place, (error as Error).message);
    }
  }

  const [url, audience] = [field("url", (text) => checkedUrl("url", text)), field("audience")];
  if (!url || !audience) throw faultAt(entry.place, `this issuer has no ${url ? "audience" : "url"}; give it one`);
  const jwksUrl = field("jwks_url", (text) => checkedUrl("jwks_url", text, { query: true }));
  const tokenFile = field("token_file", (path) => {
    if (!jwksUrl) throw new Error("token_file needs jwks_url, the only address that its token is sent to");
    readSettingFile("token_file", resolve(folder, path));
    return resolve(folder, path);
  });
  const listed = childOf(entry, "scopes");
  const scopes = listed && (listed.kind === "list" ? listed.items : [listed]);
  return {
    url,
    audience,
    clientId: field("client_id"),
    scopes: scopes?.flatMap((scope) => textIn(scope, "scopes").split(/\s+/)),
    trustEmail: field("trust_email", checkedSwitch) === "true",
    jwksUrl,
    ca: field("ca_file", (path) => certificatesIn(resolve(folder, path))),
    tokenFile,
  };
}

function readIssuers(path: string): Issuer[] {
  const [document, ...others] = readDocuments(readTextFile(path));
  const list = childOf(document, "issuers");
  const isAlone = others.length === 0 && document?.kind === "mapping" && document.entries.size === 1;
  if (!isAlone || list?.kind !== "list" || list.items.length === 0)
    throw new Error(`--oidc-file ${path} must hold only "issuers:", a list of at least one with a url and an audience`);
  const issuers: Issuer[] = [];
  for (const entry of list.items) {
    const issuer = issuerOf(entry, dirname(path));
    if (issuers.some(({ url }) => url === issuer.url))
      throw faultAt(entry.place, `issuer ${quote(issuer.url)} is listed twice; keep one`);
    issuers.push(issuer);
  }
  return issuers;
}

/** The issuers that the settings name. Half a setting is an error, since the server might then check nobody. */
export function chooseIssuers(settings: IssuerSettings): Issuer[] {
  const { auth, oidcIssuer, oidcAudience, oidcClientId, oidcTrustEmail, oidcFile } = settings;
  const byFlags = oidcTrustEmail || (oidcIssuer ?? oidcAudience ?? oidcClientId) !== undefined;
  if (!byFlags && oidcFile === undefined) return [];
  if (auth === "none")
    throw new Error("--auth none checks nobody, so it cannot go with an issuer; leave one of them out");
  if (oidcFile !== undefined) {
    if (byFlags)
      throw new Error("--oidc-file and the other --oidc options both name issuers; put them all in the file");
    return readIssuers(oidcFile);
  }
  if (oidcIssuer === undefined) throw new Error("the other --oidc options need --oidc-issuer; give its URL");
  if (oidcAudience === undefined)
    throw new Error("--oidc-issuer needs --oidc-audience; give the aud of the JWTs that are meant for this server");
  const url = checkedUrl("--oidc-issuer", oidcIssuer);
  return [{ url, audience: oidcAudience, clientId: oidcClientId, trustEmail: oidcTrustEmail }];
}
