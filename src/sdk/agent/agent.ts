import type { Requirements } from "../lease-calls.js";
import { settingsOf } from "../options.js";
import { untraced } from "../tracing.js";
import { type CapabilityOptions, createCapabilities } from "./capabilities.js";
import type { Handler } from "./handler.js";
import { beginLife, type Life } from "./life.js";
import { type AgentOptions, agentSettingsOf } from "./options.js";
import type { StandardSchema } from "./standard-schema.js";
import { runTrial, type TestOptions, type TestResult } from "./trial.js";

export { Code } from "@connectrpc/connect";
export { type Task, TaskState } from "../../gen/caproute/v1/task_pb.js";
export { CaprouteError } from "../error.js";
export { ManifestError } from "../manifest.js";
export type { DelegateOptions } from "../task-calls.js";
export { FinalError, RetryLaterError, type RetryLaterOptions } from "../work-errors.js";
export { TaskFailedError } from "./delegation.js";
export type { AgentTask } from "./handler.js";
export type { AgentOptions, CapabilityOptions, Handler, Requirements, StandardSchema, TestOptions, TestResult };

export interface CaprouteAgent {
  readonly name: string;
  /** With a Standard Schema, the handler gets the input as that has parsed it. A bad input fails the task finally. */
  capability<Input>(
    pattern: string,
    handler: Handler<NoInfer<Input>>,
    options: CapabilityOptions & { readonly inputSchema: StandardSchema<Input> },
  ): CaprouteAgent;
  /** Declares a pattern, or replaces its handler, probe and description. Also while the agent runs. */
  capability(pattern: string, handler: Handler, options?: CapabilityOptions): CaprouteAgent;
  /** Withdraws a pattern. Tasks that were already assigned still run. */
  drop(pattern: string): CaprouteAgent;
  /** Resolves when the agent is registered and listening, or was stopped before that. An agent starts once. */
  start(): Promise<void>;
  /** Drains, for as long as its tasks run or `drainTimeoutMs`, and deregisters. */
  stop(): Promise<void>;
  /** Settles when a started agent ends. It rejects if the server refused the agent, which ends the process unless handled. */
  readonly closed: Promise<void>;
  /** Runs a handler in memory, with no server. */
  test(requirements: Requirements, input?: object, options?: TestOptions): Promise<TestResult>;
}

/** Bad options throw at once. Nothing connects before `start`. */
export function createAgent(options: AgentOptions): CaprouteAgent {
  const settings = agentSettingsOf(options);
  // Only for its checks: the client is made at the start.
  settingsOf(settings.connection);
  const capabilities = createCapabilities(settings.log);
  let life: Life | undefined;
  let follow: (ended: Promise<void>) => void;
  const closed = new Promise<void>((resolve) => {
    follow = resolve;
  });

  const agent: CaprouteAgent = {
    name: settings.name,
    closed,
    capability(pattern: string, handler: Handler<never>, stated?: CapabilityOptions) {
      capabilities.add(pattern, handler as Handler, stated);
      return agent;
    },
    drop(pattern) {
      capabilities.drop(pattern);
      return agent;
    },
    async start() {
      if (life) throw new Error(`${settings.name} has been started before; create another agent`);
      life = untraced(() => beginLife(settings, capabilities));
      follow(life.ended);
      await Promise.race([life.listening, life.ended]).catch((error: unknown) => {
        // The caller of `start` hears of it, which is enough.
        closed.catch(() => {});
        throw error;
      });
    },
    async stop() {
      life?.drain();
      // A refusal is reported through `closed`.
      await life?.ended.catch(() => {});
    },
    test: (...call) => runTrial(capabilities, settings.maxOutputBytes, ...call),
  };
  return agent;
}
