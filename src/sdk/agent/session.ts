import type { CaprouteClient } from "../client.js";
import type { Capabilities } from "./capabilities.js";
import type { AgentSettings } from "./options.js";
import type { Presence } from "./presence.js";
import type { Slots } from "./slots.js";
import type { Throttle } from "./throttle.js";

/** What the parts of a running agent share. */
export interface Session {
  readonly client: CaprouteClient;
  readonly settings: AgentSettings;
  readonly capabilities: Capabilities;
  readonly presence: Presence;
  readonly slots: Slots;
  /** For the calls that answer an assignment. */
  readonly throttle: Throttle;
  /** Aborts when the agent ends. */
  readonly closing: AbortSignal;
}
