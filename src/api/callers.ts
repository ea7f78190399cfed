import type { Caller } from "./caller.js";
import type { Exchange, Reply } from "./endpoint.js";

/** A caller that was let in. */
export interface Pass {
  readonly caller: Caller;
  /** Runs one call, whose exchange is cancelled if the token stops being good. It then fails as UNAUTHENTICATED. */
  run(exchange: Exchange, handle: (exchange: Exchange) => Reply): Reply;
}

/** Knows who is calling. */
export interface Callers {
  readonly auth: "none" | "token";
  /** Reads an `Authorization` header. A token in recent use is answered at once. Throws or rejects if it is bad. */
  authenticate(authorization: string | undefined): Pass | Promise<Pass>;
  /** The caller that had this `tokenId`, for work that runs later in its name. Rejects if the token is bad by now. */
  rebuild(tokenId: string | undefined): Promise<Caller>;
  /** Acts on a token's revocation now, and not at the next refresh. */
  recheck(hash: string): Promise<void>;
  close(): Promise<void>;
}
