import type { CaprouteClient } from "../client.js";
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
