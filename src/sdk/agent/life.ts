import { once } from "node:events";
import { constants } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import { connect } from "../connection.js";
import { answersOver } from "./answer-calls.js";
import { createAttempts } from "./attempts.js";
import type { Capabilities } from "./capabilities.js";
import type { AgentSettings } from "./options.js";
import { createPresence } from "./presence.js";
import { createRegistration } from "./registration.js";
import { createSlots } from "./slots.js";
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
  const connection = connect(settings.connection);
  const { client } = connection;
  const presence = createPresence(settings.heartbeatTtlMs);
  const slots = createSlots(settings.declaration.capacity || 1);
  const answers = answersOver(connection);
  const session = { client, settings, capabilities, presence, slots, answers, closing: closer.signal };
  const registration = createRegistration(session);
  const attempts = createAttempts(session, {
    onStuckChange: registration.refresh,
    onIdle() {
      if (registration.isDraining()) registration.refresh();
    },
  });
  const stream = createStream(session, registration, attempts);
  const cutOff = new AbortController();
  let deadline: NodeJS.Timeout | undefined;
  let signalled = false;
  let exitCode: number | undefined;

  function endDrain(why: string): void {
    settings.log(`${why}; aborting ${attempts.busyCount()} task(s)`);
    cutOff.abort();
  }

  function drain(): void {
    if (registration.isDraining() || closer.signal.aborted) return;
    registration.drain();
    const { drainTimeoutMs } = settings;
    if (drainTimeoutMs !== undefined)
      deadline = setTimeout(() => endDrain(`the drain ran out after ${drainTimeoutMs} ms`), drainTimeoutMs);
  }

  function onSignal(signal: (typeof SIGNALS)[number]): void {
    if (exitCode !== undefined) process.exit(exitCode);
    if (signalled) {
      exitCode = 128 + constants.signals[signal];
      endDrain(`ending on a second signal, ${signal}`);
    } else {
      signalled = true;
      settings.log(`draining on ${signal}; a second signal aborts the tasks and ends the process`);
      drain();
    }
  }

  async function serve(onOpen: () => void): Promise<void> {
    await capabilities.watch(registration.refresh, closer.signal);
    await Promise.race([registration.keep(attempts, stream.reopen), stream.keep(onOpen)]);
  }

  async function live(onOpen: () => void): Promise<void> {
    if (settings.handleSignals) for (const signal of SIGNALS) process.on(signal, onSignal);
    try {
      await Promise.race([serve(onOpen), once(cutOff.signal, "abort")]);
    } finally {
      // Deregistering starts the next attempts at once, so the handlers stop first.
      await attempts.stop();
      closer.abort();
      clearTimeout(deadline);
      await registration.deregister(DEREGISTER_MS);
      if (exitCode !== undefined) process.exit(exitCode);
      client.close();
      for (const signal of SIGNALS) process.off(signal, onSignal);
      await nextTurn();
      // A handler that ignores its signal must not keep a process that was told to end.
      if (signalled && slots.taken() > 0) setTimeout(() => process.exit(1), DEREGISTER_MS).unref();
    }
  }

  let onOpen = (): void => {};
  const listening = new Promise<void>((resolve) => {
    onOpen = resolve;
  });
  return { listening, ended: live(onOpen), drain };
}
