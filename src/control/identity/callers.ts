import type { Logger } from "pino";
import { ANONYMOUS, ROOT } from "../../api/caller.js";
import type { Callers, Pass } from "../../api/callers.js";
import { textsBytes } from "../../core/fleet/footprint.js";
import type { Live } from "../../core/live.js";
import { Rejection } from "../../core/rejection.js";
import type { Database } from "../../store/database.js";
import { databaseUnavailable } from "../../store/unavailable.js";
import { AdminPasses } from "./admin-passes.js";
import { checkTokens, createLookup, unknownToken } from "./lookup.js";
import { lastingPass, TokenPass } from "./pass.js";
import { bearerOf, couldBeSecret, hashOf } from "./secret.js";

const REFRESH_MS = 250;
/** How long the database's word on a token holds. A replica that is cut off cannot honour a revoked one for longer. */
export const TRUST_MS = 900;
const IDLE_MS = 60_000;
/** Past this, the tokens that have no open call are forgotten, and looked up again at their next. */
const MOST_KNOWN_BYTES = 16 * 2 ** 20;
const KNOWN_BYTES = 1_000;

export interface CallerOptions {
  readonly database: Database;
  readonly log: Logger;
  readonly auth: "none" | "token";
  readonly adminTokens?: Live<readonly string[]> | undefined;
  /** False while the database is away. */
  ready(): boolean;
}

interface Known {
  readonly pass: TokenPass;
  readonly hash: string;
  trustedUntil: number;
  usedAt: number;
}

export function startCallers({ database, log, auth, adminTokens, ready }: CallerOptions): Callers {
  const unbound = lastingPass(auth === "none" ? ANONYMOUS : ROOT);
  const admins = new AdminPasses(adminTokens);
  const lookUp = createLookup(database);
  // Only good tokens get in, so guesses take no memory.
  const bySecret = new Map<string, Known>();
  let refreshing: Promise<unknown> | undefined;

  async function confirm(secret: string, hash: string): Promise<Pass | Rejection> {
    const token = await lookUp(hash);
    const before = bySecret.get(secret);
    if (token instanceof Rejection) {
      bySecret.delete(secret);
      before?.pass.end(token);
      return token;
    }
    const known = before ?? { pass: new TokenPass(token.caller), hash, trustedUntil: 0, usedAt: token.askedAt };
    known.trustedUntil = Math.min(token.askedAt + TRUST_MS, token.expiresAt);
    bySecret.set(secret, known);
    return known.pass;
  }

  async function admit(secret: string): Promise<Pass> {
    const hash = hashOf(secret);
    const admin = admins.admit(secret, hash);
    if (admin) return admin;
    if (!couldBeSecret(secret)) throw unknownToken();
    if (!ready()) throw databaseUnavailable(undefined);
    const pass = await confirm(secret, hash);
    if (pass instanceof Rejection) throw pass;
    return pass;
  }

  function refresh(): Promise<unknown> {
    const checks: Promise<unknown>[] = [];
    let bytes = 0;
    for (const [secret, known] of bySecret) {
      const unwanted = bytes > MOST_KNOWN_BYTES || performance.now() - known.usedAt > IDLE_MS;
      if (unwanted && !known.pass.busy) {
        bySecret.delete(secret);
      } else {
        bytes += KNOWN_BYTES + textsBytes(known.pass.caller.actAs);
        checks.push(confirm(secret, known.hash));
      }
    }
    return Promise.all(checks).catch((err: unknown) => log.debug({ err }, "could not check the tokens in use"));
  }

  const timer = setInterval(() => {
    refreshing ??= refresh().finally(() => {
      refreshing = undefined;
    });
  }, REFRESH_MS).unref();

  return {
    auth,
    authenticate(authorization) {
      if (auth === "none") return unbound;
      const secret = bearerOf(authorization);
      if (!secret) throw new Rejection("TOKEN_MISSING", "this server needs a token; send Authorization: Bearer TOKEN");
      const known = bySecret.get(secret);
      if (!known) return admins.recall(secret) ?? admit(secret);
      known.usedAt = performance.now();
      return known.usedAt < known.trustedUntil ? known.pass : admit(secret);
    },
    async rebuild(tokenId) {
      if (tokenId === undefined) return unbound.caller;
      const token = (await checkTokens(database, "id", [tokenId])).get(tokenId) ?? unknownToken();
      if (token instanceof Rejection) throw token;
      return token.caller;
    },
    async recheck(hash) {
      // By the time this is answered, so is any lookup that began before the revocation.
      const token = await lookUp(hash);
      if (!(token instanceof Rejection)) return;
      for (const [secret, known] of bySecret) {
        if (known.hash !== hash) continue;
        bySecret.delete(secret);
        known.pass.end(token);
      }
    },
    async close() {
      clearInterval(timer);
      await refreshing;
    },
  };
}
