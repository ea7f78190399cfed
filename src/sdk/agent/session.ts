import type { CaprouteClient } from "../connection.js";
import type { Answers } from "./answer-calls.js";
import type { Capabilities } from "./capabilities.js";
import type { AgentSettings } from "./options.js";
import type { Presence } from "./presence.js";
import type { Slots } from "./slots.js";

/** What the parts of a running agent share. */
export interface Session {
  readonly client: CaprouteClient;
  readonly settings: AgentSettings;
  readonly capabilities: Capabilities;
  readonly presence: Presence;
  readonly slots: Slots;
  readonly answers: Answers;
  /** Aborts when the agent ends. */
  readonly closing: AbortSignal;
}
