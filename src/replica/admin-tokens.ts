import type { Live } from "../core/live.js";
import { entriesOf } from "../files/entries.js";
import { type Following, followFiles } from "./setting-file.js";

const LEAST_TOKEN_LENGTH = 32;
const MOST_TOKENS = 16;
const MAKE_ONE = "make one with: export CAPROUTE_ADMIN_TOKEN=$(openssl rand -hex 32)";

export interface AdminTokenSettings {
  readonly auth?: "none" | "token" | undefined;
  /** The value of CAPROUTE_ADMIN_TOKEN. */
  readonly adminToken?: string | undefined;
  /** The value of CAPROUTE_ADMIN_TOKEN_2. */
  readonly adminToken2?: string | undefined;
  readonly adminTokenFile?: string | undefined;
}

export function checkedToken(source: string, token: string, remedy = MAKE_ONE): string {
  if (token.length < LEAST_TOKEN_LENGTH) {
    throw new Error(`${source} is shorter than ${LEAST_TOKEN_LENGTH} characters; ${remedy}`);
  }
  if (!/^[\x21-\x7e]+$/.test(token)) {
    throw new Error(`${source} holds a space, a line break or a character outside ASCII; ${remedy}`);
  }
  return token;
}

export function tokensIn(flag: string, contents: Buffer | undefined, remedy = MAKE_ONE): string[] {
  const tokens = entriesOf(String(contents));
  if (tokens.length === 0 || tokens.length > MOST_TOKENS)
    throw new Error(
      `${flag} holds ${tokens.length} tokens; give 1 to ${MOST_TOKENS}, each on a line that does not begin with #`,
    );
  return tokens.map((token, at) => checkedToken(`token ${at + 1} in ${flag}`, token, remedy));
}

export function readAdminTokens(
  { adminToken, adminToken2, adminTokenFile, auth }: AdminTokenSettings,
  following: Following | undefined,
): Live<readonly string[]> {
  if (adminTokenFile !== undefined) {
    if (adminToken || adminToken2)
      throw new Error(
        `CAPROUTE_ADMIN_TOKEN${adminToken ? "" : "_2"} and --admin-token-file both name admin tokens; give only one`,
      );
    return followFiles(
      { "--admin-token-file": adminTokenFile },
      ([contents]) => tokensIn("--admin-token-file", contents),
      following,
    );
  }
  if (!adminToken) {
    const mode = auth ? "--auth token" : "--auth token, the default off loopback,";
    throw new Error(`${mode} needs CAPROUTE_ADMIN_TOKEN or --admin-token-file; ${MAKE_ONE}`);
  }
  const current = [checkedToken("CAPROUTE_ADMIN_TOKEN", adminToken.trim())];
  if (adminToken2) current.push(checkedToken("CAPROUTE_ADMIN_TOKEN_2", adminToken2.trim()));
  return { current };
}
