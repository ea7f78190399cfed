import { isLoopback } from "../api/loopback.js";
import type { TlsIdentity } from "../server/shared/listener.js";
import { readSettingFile } from "./setting-file.js";
import { readTlsIdentity } from "./tls.js";

const LEAST_TOKEN_LENGTH = 32;
const MAKE_ONE = "make one with: export CAPROUTE_ADMIN_TOKEN=$(openssl rand -hex 32)";

export interface ProtectionSettings {
  readonly host: string;
  readonly auth?: "none" | "token" | undefined;
  /** The value of CAPROUTE_ADMIN_TOKEN. */
  readonly adminToken?: string | undefined;
  readonly adminTokenFile?: string | undefined;
  readonly tlsCert?: string | undefined;
  readonly tlsKey?: string | undefined;
  /** Something else, such as a proxy or a mesh, encrypts whatever crosses a network. */
  readonly tlsElsewhere?: boolean | undefined;
}

/** How a server is protected, and what its operator should know of that. */
export interface Protection {
  readonly auth: "none" | "token";
  readonly adminToken: string | undefined;
  readonly tls: TlsIdentity | undefined;
  readonly warnings: readonly string[];
}

function readAdminToken({ adminToken, adminTokenFile, auth }: ProtectionSettings): string {
  if (adminToken && adminTokenFile !== undefined) {
    throw new Error("CAPROUTE_ADMIN_TOKEN and --admin-token-file name two admin tokens; give only one");
  }
  if (!adminToken && adminTokenFile === undefined) {
    const mode = auth ? "--auth token" : "--auth token, the default off loopback,";
    throw new Error(`${mode} needs CAPROUTE_ADMIN_TOKEN or --admin-token-file; ${MAKE_ONE}`);
  }
  const source = adminTokenFile === undefined ? "CAPROUTE_ADMIN_TOKEN" : "the token in --admin-token-file";
  const text = adminTokenFile === undefined ? adminToken : readSettingFile("--admin-token-file", adminTokenFile);
  const token = String(text).trim();
  if (token.length < LEAST_TOKEN_LENGTH) {
    throw new Error(`${source} is shorter than ${LEAST_TOKEN_LENGTH} characters; ${MAKE_ONE}`);
  }
  if (!/^[\x21-\x7e]+$/.test(token)) {
    throw new Error(`${source} holds a space, a line break or a character outside ASCII; ${MAKE_ONE}`);
  }
  return token;
}

/** Applies the defaults, which depend on who can reach the host, and reads the files. */
export function chooseProtection(settings: ProtectionSettings): Protection {
  const exposed = !isLoopback(settings.host);
  const auth = settings.auth ?? (exposed ? "token" : "none");
  const adminToken = auth === "token" ? readAdminToken(settings) : undefined;
  const tls = readTlsIdentity(settings.tlsCert, settings.tlsKey);
  if (auth === "token" && exposed && !tls && !settings.tlsElsewhere) {
    const remedy = "give --tls-cert and --tls-key, or --tls-elsewhere if a proxy or a mesh encrypts its traffic";
    throw new Error(`on ${settings.host}, tokens would cross the network in plain text; ${remedy}`);
  }
  const warnings: string[] = [];
  if (auth === "none" && exposed) {
    warnings.push(`ANYONE WHO CAN REACH ${settings.host} IS AN ADMIN of every namespace; use --auth token`);
  }
  if (auth === "none" && (settings.adminToken || settings.adminTokenFile !== undefined)) {
    warnings.push("the admin token is ignored, and no call needs one; add --auth token");
  }
  return { auth, adminToken, tls, warnings };
}
