import type { Logger } from "pino";
import { ANONYMOUS, type Caller, ROOT } from "../../api/caller.js";
import type { Callers, Pass } from "../../api/callers.js";
import type { Live } from "../../core/live.js";
import { Rejection } from "../../core/rejection.js";
import type { Database } from "../../store/database.js";
import { databaseUnavailable } from "../../store/unavailable.js";
import { AdminPasses } from "./admin-passes.js";
import { jwtCallerOf, readBindings } from "./jwt-caller.js";
import type { Claims } from "./jwt-verify.js";
import type { Jwts } from "./jwts.js";
import { type Check, checkTokens, createLookup, unknownToken } from "./lookup.js";
import { lastingPass, TokenPass } from "./pass.js";
import { Passes } from "./passes.js";
import { bearerOf, couldBeJwt, couldBeSecret, hashOf } from "./secret.js";

const REFRESH_MS = 250;
/** How long the database's word on a token holds. A replica that is cut off cannot honour a revoked one for longer. */
export const TRUST_MS = 900;
const IDLE_MS = 60_000;
/** Past this, the tokens that have no open call are forgotten, and looked up again at their next. */
const MOST_KNOWN_BYTES = 16 * 2 ** 20;
/** For each character of a token: itself, its header, and a JWT's claims once they are parsed. */
const BYTES_EACH = 6;

interface CallerOptions {
  readonly database: Database;
  readonly log: Logger;
  readonly auth: "none" | "token";
  readonly adminTokens?: Live<readonly string[]> | undefined;
  /** Unset if the settings name no issuer. */
  readonly jwts?: Jwts | undefined;
  /** False while the database is away. */
  ready(): boolean;
}

interface Known {
  readonly passes: Passes;
  readonly check: Check;
  /** Unset for a JWT. */
  readonly hash: string | undefined;
  askedAt: number;
  trustedUntil: number;
  usedAt: number;
  refreshing?: Promise<unknown> | undefined;
}

export function startCallers({ database, log, auth, adminTokens, jwts, ready }: CallerOptions): Callers {
  if (jwts && auth === "none") throw new Error("a server that names an issuer must check tokens");
  const unbound = lastingPass(auth === "none" ? ANONYMOUS : ROOT);
  const admins = new AdminPasses(adminTokens);
  const lookUp = createLookup(database);
  // Only good tokens get in, so guesses take no memory.
  const bySecret = new Map<string, Known>();

  async function confirm(secret: string, { check, hash }: Pick<Known, "check" | "hash">): Promise<Passes | Rejection> {
    const token = await check();
    const before = bySecret.get(secret);
    if (token instanceof Rejection) {
      bySecret.delete(secret);
      before?.passes.end(token);
      return token;
    }
    const { askedAt, callers } = token;
    const known = before ?? {
      passes: new Passes(token.unverified),
      check,
      hash,
      askedAt,
      trustedUntil: 0,
      usedAt: askedAt,
    };
    // Matching many bindings takes a while, so a later answer may have come first.
    if (askedAt < known.askedAt) return known.passes;
    known.passes.update(callers);
    known.askedAt = askedAt;
    known.trustedUntil = Math.min(askedAt + TRUST_MS, token.expiresAt);
    // Anyone can get a valid JWT from a public issuer, so one without a binding takes no memory either.
    if (callers.length > 0) bySecret.set(secret, known);
    else bySecret.delete(secret);
    return known.passes;
  }

  async function howToCheck(secret: string, hash: string): Promise<Pick<Known, "check" | "hash">> {
    if (couldBeSecret(secret)) return { check: () => lookUp(hash), hash };
    if (!couldBeJwt(secret)) throw unknownToken();
    if (jwts) return { check: await jwts.verify(secret), hash: undefined };
    throw new Rejection(
      "TOKEN_INVALID",
      "the token is a JWT, and this server trusts no issuer; serve with --oidc-issuer",
    );
  }

  async function admit(secret: string, namespace: string | undefined): Promise<Pass> {
    const hash = hashOf(secret);
    const admin = admins.admit(secret, hash);
    if (admin) return admin;
    const how = bySecret.get(secret) ?? (await howToCheck(secret, hash));
    if (!ready()) throw databaseUnavailable(undefined);
    const passes = await confirm(secret, how);
    const pass = passes instanceof Rejection ? passes : passes.in(namespace);
    if (pass instanceof Rejection) throw pass;
    return pass;
  }

  /** Each token is checked by itself, so that one which is slow to match keeps no other's revocation waiting. */
  function refresh(): void {
    let [bytes, hasFailed] = [0, false];
    const fail = (err: unknown): void => {
      if (!hasFailed) log.debug({ err }, "could not check the tokens in use");
      hasFailed = true;
    };
    for (const [secret, known] of bySecret) {
      const unwanted = bytes > MOST_KNOWN_BYTES || performance.now() - known.usedAt > IDLE_MS;
      if (unwanted && !known.passes.busy) {
        bySecret.delete(secret);
        continue;
      }
      bytes += BYTES_EACH * secret.length + known.passes.bytes;
      known.refreshing ??= confirm(secret, known)
        .catch(fail)
        .finally(() => {
          known.refreshing = undefined;
        });
    }
  }

  const timer = setInterval(refresh, REFRESH_MS).unref();

  return {
    auth,
    authenticate(authorization, namespace) {
      if (auth === "none") return unbound;
      const secret = bearerOf(authorization);
      if (!secret) throw new Rejection("TOKEN_MISSING", "this server needs a token; send Authorization: Bearer TOKEN");
      const known = bySecret.get(secret);
      if (!known) return admins.recall(secret) ?? admit(secret, namespace);
      known.usedAt = performance.now();
      const pass = known.usedAt < known.trustedUntil && known.passes.in(namespace);
      // Only the database's newest word refuses, so that a new binding works at once on every replica.
      return pass instanceof TokenPass ? pass : admit(secret, namespace);
    },
    async readGrants(em, namespace) {
      const bindings = await readBindings(em, namespace);
      return (text) => {
        const claims = JSON.parse(text) as Claims;
        const issuer = jwts?.issuerAt(claims.iss);
        return issuer && jwtCallerOf(namespace, bindings, issuer, claims);
      };
    },
    async rebuild(tokenId) {
      if (tokenId === undefined) return unbound.caller;
      const token = (await checkTokens(database, "id", [tokenId])).get(tokenId) ?? unknownToken();
      if (token instanceof Rejection) throw token;
      return token.callers[0] as Caller;
    },
    async recheck(hash) {
      // By the time this is answered, so is any lookup that began before the revocation.
      const token = await lookUp(hash);
      if (!(token instanceof Rejection)) return;
      for (const [secret, known] of bySecret) {
        if (known.hash !== hash) continue;
        bySecret.delete(secret);
        known.passes.end(token);
      }
    },
    recheckJwts(namespace) {
      const now = performance.now();
      for (const known of bySecret.values()) {
        if (known.hash !== undefined || known.passes.in(namespace) instanceof Rejection) continue;
        // An answer that is on its way may be from before the change.
        [known.askedAt, known.trustedUntil] = [now, 0];
      }
    },
    async close() {
      clearInterval(timer);
      jwts?.close();
      await Promise.all([...bySecret.values()].map(({ refreshing }) => refreshing));
    },
  };
}
