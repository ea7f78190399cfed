import type { JWTVerifyGetKey } from "jose";
import type { Logger } from "pino";
import type { Caller } from "../../api/caller.js";
import type { Issuer } from "../../api/issuer.js";
import { Rejection } from "../../core/rejection.js";
import type { Sliced } from "../../core/slices.js";
import { quote } from "../../core/words.js";
import type { Engine } from "../../engine/engine.js";
import type { Database } from "../../store/database.js";
import { type AllBindings, createBindingCache } from "./binding-cache.js";
import { IssuerKeys } from "./issuer-keys.js";
import { jwtCallerOf } from "./jwt-caller.js";
import { badJwt, type Claims, jwtExpired, statedIssuer, verifyJwt } from "./jwt-verify.js";
import type { Check } from "./lookup.js";
import { whyUnverified } from "./verified-claims.js";

/** Signatures are checked in Node's thread pool, whose queue has no bound of its own. */
const MOST_VERIFYING = 1_024;

/** Checks the JWTs of the issuers that the settings name. */
export interface Jwts {
  /** Rejects if the JWT is not its issuer's. The answer says, at any later time, whom it stands for. */
  verify(jwt: string): Promise<Check>;
  /** Nothing if the settings do not name it. */
  issuerAt(url: string): Issuer | undefined;
  close(): void;
}

interface Options {
  readonly issuers: readonly Issuer[];
  readonly database: Database;
  readonly engine: Pick<Engine, "inSlices">;
  readonly log: Logger;
}

interface Matched {
  readonly all: AllBindings;
  readonly callers: readonly Caller[];
}

/** Goes only through the namespaces whose bindings have changed. */
function* match(issuer: Issuer, claims: Claims, all: AllBindings, before: Matched): Sliced<Matched> {
  const known = new Map(before.callers.map((caller) => [caller.namespace, caller]));
  const callers: Caller[] = [];
  for (const [namespace, bindings] of all) {
    const isSame = before.all.get(namespace) === bindings;
    const caller = isSame ? known.get(namespace) : jwtCallerOf(namespace, bindings, issuer, claims);
    if (caller) callers.push(caller);
    if (!isSame) yield;
  }
  return { all, callers };
}

const unknownKey = (): Rejection => badJwt("is signed with a key that its issuer does not publish; get a fresh one");

export function startJwts({ issuers, database, engine, log }: Options): Jwts {
  const keysByIssuer = new Map(issuers.map((issuer) => [issuer.url, new IssuerKeys(issuer, log)]));
  const readBindings = createBindingCache(database);
  /** So that the many calls which a client starts with a new JWT verify it once. */
  const underWay = new Map<string, Promise<Check>>();

  function checkOf(jwt: string, claims: Claims, keys: IssuerKeys, verifiedWith: JWTVerifyGetKey | undefined): Check {
    let [lastKeys, matched] = [verifiedWith, { all: new Map(), callers: [] } as Matched];
    const unverified = whyUnverified(claims, keys.issuer);
    return async () => {
      const expiresAt = performance.now() + claims.exp * 1_000 - Date.now();
      if (expiresAt <= performance.now()) return jwtExpired();
      const { current, issuer } = keys;
      if (current !== lastKeys) {
        const verdict = (await verifyJwt(jwt, issuer, current)) ?? unknownKey();
        if (verdict instanceof Rejection) return verdict;
        lastKeys = current;
      }
      const { askedAt, all } = await readBindings();
      const now = all === matched.all ? matched : await engine.inSlices(match(issuer, claims, all, matched));
      matched = now;
      return { callers: now.callers, askedAt, expiresAt, unverified };
    };
  }

  async function verify(jwt: string): Promise<Check> {
    const stated = statedIssuer(jwt);
    if (stated instanceof Rejection) throw stated;
    const keys = keysByIssuer.get(stated);
    if (!keys)
      throw badJwt(`is from ${quote(stated)}, which is not among this server's issuers; its iss must equal one`);
    let { current } = keys;
    let claims = await verifyJwt(jwt, keys.issuer, current);
    if (!claims) {
      if (current === keys.current) await keys.lookForNew();
      current = keys.current;
      claims = (await verifyJwt(jwt, keys.issuer, current)) ?? unknownKey();
    }
    if (claims instanceof Rejection) throw claims;
    if (!Number.isFinite(claims.exp)) throw badJwt("has an expiry that never comes");
    return checkOf(jwt, claims, keys, current);
  }

  return {
    async verify(jwt) {
      let verifying = underWay.get(jwt);
      if (!verifying) {
        if (underWay.size >= MOST_VERIFYING + issuers.length * IssuerKeys.MOST_WAITING)
          throw new Rejection("OVERLOADED", "too many new JWTs are being verified; retry shortly");
        verifying = verify(jwt).finally(() => underWay.delete(jwt));
        underWay.set(jwt, verifying);
      }
      return verifying;
    },
    issuerAt: (url) => keysByIssuer.get(url)?.issuer,
    close() {
      for (const keys of keysByIssuer.values()) keys.close();
    },
  };
}
