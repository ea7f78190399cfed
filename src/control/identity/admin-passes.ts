import { ROOT } from "../../api/caller.js";
import type { Pass } from "../../api/callers.js";
import type { Live } from "../../core/live.js";
import { Rejection } from "../../core/rejection.js";
import { lastingPass, TokenPass } from "./pass.js";
import { hashOf, isSameHash } from "./secret.js";

/** Lets in the holders of the admin tokens, and ends the calls of a token that is removed. */
export class AdminPasses {
  readonly #byHash = new Map<string, Pass>();
  /** Only tokens that have been presented, so that a guess is never compared with one that has not. */
  readonly #seen = new Map<string, Pass>();

  constructor(private readonly tokens: Live<readonly string[]> | undefined) {
    this.#update();
    tokens?.onChange?.(() => this.#update());
  }

  recall(secret: string): Pass | undefined {
    return this.#seen.get(secret);
  }

  admit(secret: string, hash: string): Pass | undefined {
    const [, pass] = [...this.#byHash].find(([known]) => isSameHash(hash, known)) ?? [];
    if (pass) this.#seen.set(secret, pass);
    return pass;
  }

  #update(): void {
    const hashes = this.tokens?.current.map(hashOf) ?? [];
    this.#seen.clear();
    for (const [hash, pass] of this.#byHash) {
      if (hashes.includes(hash)) continue;
      this.#byHash.delete(hash);
      if (pass instanceof TokenPass)
        pass.end(new Rejection("TOKEN_REVOKED", "this admin token was removed from the server; use its successor"));
    }
    for (const hash of hashes)
      if (!this.#byHash.has(hash))
        this.#byHash.set(hash, this.tokens?.onChange ? new TokenPass(ROOT) : lastingPass(ROOT));
  }
}
