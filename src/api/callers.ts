import type { EntityManager } from "@mikro-orm/core";
import type { Caller } from "./caller.js";
import type { Exchange, Reply } from "./endpoint.js";

/** A caller that was let in. */
export interface Pass {
  readonly caller: Caller;
  /** For a JWT, its passes by namespace, this one included. */
  readonly everywhere?: ReadonlyMap<string, Pass> | undefined;
  /** Runs one call, whose exchange is cancelled if the token stops being good. It then fails as UNAUTHENTICATED. */
  run(exchange: Exchange, handle: (exchange: Exchange) => Reply): Reply;
}

/** Knows who is calling. */
export interface Callers {
  readonly auth: "none" | "token";
  /**
   * Reads an `Authorization` header. A token in recent use is answered at once. Throws or rejects if it is bad.
   * A JWT's role depends on `namespace`, as the request states it. Without that, the pass is for any one of its namespaces.
   */
  authenticate(authorization: string | undefined, namespace?: string): Pass | Promise<Pass>;
  /** The answer says whom a JWT with these stored claims would be now, for work that runs later in its name. */
  readGrants(em: EntityManager, namespace: string): Promise<(claims: string) => Caller | undefined>;
  /** The caller that had this `tokenId`, for work that runs later in its name. Rejects if the token is bad by now. */
  rebuild(tokenId: string | undefined): Promise<Caller>;
  /** Acts on a token's revocation now, and not at the next refresh. */
  recheck(hash: string): Promise<void>;
  /** Has the next call of each JWT that is bound in this namespace see a change to its bindings. */
  recheckJwts(namespace: string): void;
  close(): Promise<void>;
}
