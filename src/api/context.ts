import type { Tracer } from "@opentelemetry/api";
import type { Logger } from "pino";
import type { Limits } from "../core/limits.js";
import type { Engine } from "../engine/engine.js";
import type { Callers } from "./callers.js";
import type { Issuer } from "./issuer.js";
import type { Lanes } from "./lanes.js";

/** Encrypts secrets. A sealed one opens only with a ring that has its key, and only for the same owner. */
export interface Keyring {
  seal(secret: string, owner: string): string;
  open(sealed: string, owner: string): string;
  /** The same secret, under the key that now encrypts. */
  reseal(sealed: string, owner: string): string;
  /** Of the ring's keys. The first encrypts. */
  fingerprints(): string[];
}

/** What every feature is built on. */
export interface Context {
  readonly database: Lanes;
  readonly engine: Engine;
  readonly callers: Callers;
  readonly issuers: readonly Issuer[];
  readonly keyring: Keyring;
  readonly limits: Limits;
  readonly log: Logger;
  /** Unset while tracing is off. */
  readonly tracer?: Tracer | undefined;
  /** Aborts when the replica begins to shut down: waits and streams end then. */
  readonly stopping: AbortSignal;
  /** Keeps the database open until work that outlives its call has settled. */
  finishBeforeClosing(work: Promise<unknown>): void;
}
