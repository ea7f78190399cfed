import { constants } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import { createClient } from "../client.js";
import { createAttempts } from "./attempts.js";
import type { Capabilities } from "./capabilities.js";
import type { AgentSettings } from "./options.js";
import { createRegistration } from "./registration.js";
import { createStream } from "./stream.js";

/** An agent from its start to its end. */
export interface Life {
  /** Resolves when it first listens, and never if it ends before that. */
  readonly listening: Promise<void>;
  /** Rejects if the server refused it. */
  readonly ended: Promise<void>;
  drain(): void;
}

const SIGNALS = ["SIGTERM", "SIGINT"] as const;
const DEREGISTER_MS = 2_000;

export function beginLife(settings: AgentSettings, capabilities: Capabilities): Life {
  const closer = new AbortController();
  const client = createClient(settings.connection);
  const session = { client, settings, capabilities, closing: closer.signal };
  const registration = createRegistration(session);
  const attempts = createAttempts(session);
  const stream = createStream(session, registration, attempts);
  let deadline: NodeJS.Timeout | undefined;
  let signalled = false;

  function drain(): void {
    if (deadline || closer.signal.aborted) return;
    registration.drain();
    deadline = setTimeout(() => {
      settings.log(`the drain ran out after ${settings.drainTimeoutMs} ms; aborting ${attempts.running()} task(s)`);
      closer.abort();
    }, settings.drainTimeoutMs);
  }

  function onSignal(signal: (typeof SIGNALS)[number]): void {
    if (signalled) process.exit(128 + constants.signals[signal]);
    signalled = true;
    settings.log(`draining on ${signal}; a second signal ends the process at once`);
    drain();
  }

  async function live(onOpen: () => void): Promise<void> {
    if (settings.handleSignals) for (const signal of SIGNALS) process.on(signal, onSignal);
    try {
      await capabilities.watch(registration.refresh, closer.signal);
      await Promise.race([registration.keep(stream.reopen), stream.keep(onOpen)]);
    } finally {
      closer.abort();
      clearTimeout(deadline);
      await registration.deregister(DEREGISTER_MS);
      client.close();
      for (const signal of SIGNALS) process.off(signal, onSignal);
      await nextTurn();
      // A handler that ignores its signal must not keep a process that was told to end.
      if (signalled && attempts.running() > 0) setTimeout(() => process.exit(1), DEREGISTER_MS).unref();
    }
  }

  let onOpen = (): void => {};
  const listening = new Promise<void>((resolve) => {
    onOpen = resolve;
  });
  return { listening, ended: live(onOpen), drain };
}
