import { Code } from "@connectrpc/connect";
import type { CaprouteClient } from "../client.js";
import { CaprouteError, isTransient } from "../error.js";
import type { Capabilities } from "./capabilities.js";
import type { AgentSettings } from "./options.js";

/** What the parts of a running agent share. */
export interface Session {
  readonly client: CaprouteClient;
  readonly settings: AgentSettings;
  readonly capabilities: Capabilities;
  /** Aborts when the agent ends. */
  readonly closing: AbortSignal;
}

const NO_VERDICT = [Code.Internal, Code.Unknown];

/** Whether an error is a fault on the way or in the server, and so says nothing about the agent. */
export function mayPass(error: unknown): boolean {
  return isTransient(error) || (error instanceof CaprouteError && NO_VERDICT.includes(error.code));
}

export function hasReason(error: unknown, reason: string): error is CaprouteError {
  return error instanceof CaprouteError && error.reason === reason;
}
