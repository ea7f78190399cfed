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

function checked(source: string, token: string): string {
  if (token.length < LEAST_TOKEN_LENGTH) {
    throw new Error(`${source} is shorter than ${LEAST_TOKEN_LENGTH} characters; ${MAKE_ONE}`);
  }
  if (!/^[\x21-\x7e]+$/.test(token)) {
    throw new Error(`${source} holds a space, a line break or a character outside ASCII; ${MAKE_ONE}`);
  }
  return token;
}

function tokensIn([contents]: Buffer[]): string[] {
  const tokens = entriesOf(String(contents));
  if (tokens.length === 0 || tokens.length > MOST_TOKENS)
    throw new Error(
      `--admin-token-file holds ${tokens.length} tokens; give 1 to ${MOST_TOKENS}, each on a line that does not begin with #`,
    );
  return tokens.map((token, at) => checked(`token ${at + 1} in --admin-token-file`, token));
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
    return followFiles({ "--admin-token-file": adminTokenFile }, tokensIn, following);
  }
  if (!adminToken) {
    const mode = auth ? "--auth token" : "--auth token, the default off loopback,";
    throw new Error(`${mode} needs CAPROUTE_ADMIN_TOKEN or --admin-token-file; ${MAKE_ONE}`);
  }
  const current = [checked("CAPROUTE_ADMIN_TOKEN", adminToken.trim())];
  if (adminToken2) current.push(checked("CAPROUTE_ADMIN_TOKEN_2", adminToken2.trim()));
  return { current };
}
