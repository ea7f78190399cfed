import type { Caller } from "../../api/caller.js";
import { DEFAULT_NAMESPACE } from "../../api/namespace.js";
import { bindingChanged } from "../../api/transact-as.js";
import { canonical } from "../../core/capability/normalise.js";
import { textsBytes } from "../../core/fleet/footprint.js";
import { Rejection } from "../../core/rejection.js";
import { isSameGrant } from "./jwt-caller.js";
import { TokenPass } from "./pass.js";

const PASS_BYTES = 1_000;

/** The same words whether or not the namespace exists or has bindings. */
function noBinding(isUnstated: boolean, unverified: string): Rejection {
  const rest = isUnstated
    ? `in "default", where a call that names no namespace goes; name yours`
    : "in this namespace; check the namespace";
  const message = `the JWT is valid, but no binding gives it a role ${rest}, or ask its admin for a binding`;
  return new Rejection(
    "NO_BINDING",
    unverified ? `${message}. ${unverified}` : message,
    unverified ? { unverified } : {},
  );
}

/** What one token may be. A stored one has a single pass, and a JWT has one for each namespace that binds it. */
export class Passes {
  readonly #byNamespace = new Map<string, TokenPass>();
  /** For a call that is about no one namespace. */
  #main: TokenPass | undefined;
  #callers: readonly Caller[] = [];
  bytes = 0;

  constructor(private readonly unverified = "") {}

  get busy(): boolean {
    for (const pass of this.#byNamespace.values()) if (pass.busy) return true;
    return false;
  }

  /** Ends the passes that these callers do not renew. */
  update(callers: readonly Caller[]): void {
    // A stored token never changes.
    if (callers === this.#callers || (this.#main && !this.#main.caller.jwt)) return;
    const passes = this.#byNamespace;
    const before = new Map(passes);
    passes.clear();
    for (const caller of callers) {
      const namespace = caller.namespace ?? "";
      const kept = before.get(namespace);
      const isKept = kept && isSameGrant(kept.caller, caller);
      if (isKept) before.delete(namespace);
      passes.set(namespace, isKept ? kept : new TokenPass(caller, caller.jwt && passes));
    }
    for (const pass of before.values()) pass.end(bindingChanged());
    this.#callers = callers;
    this.#main = passes.get(DEFAULT_NAMESPACE) ?? passes.values().next().value;
    // A JWT's patterns are its binding's, which are kept anyway.
    this.bytes = callers.reduce((sum, { actAs, jwt }) => sum + PASS_BYTES + (jwt ? 0 : textsBytes(actAs)), 0);
  }

  end(cause: Rejection): void {
    for (const pass of this.#byNamespace.values()) pass.end(cause);
  }

  /** The pass for a request's `namespace`. A stored token's own check of that comes later. */
  in(stated: string | undefined): TokenPass | Rejection {
    const [main, passes] = [this.#main, this.#byNamespace];
    if (!main) return noBinding(stated !== undefined && canonical(stated) === "", this.unverified);
    if (stated === undefined || !main.caller.jwt) return main;
    const named = passes.get(stated);
    if (named) return named;
    // Were the choice left to the bindings, any namespace's admin could draw the JWT's calls there by adding one.
    const namespace = canonical(stated);
    return passes.get(namespace || DEFAULT_NAMESPACE) ?? noBinding(namespace === "", this.unverified);
  }
}
