import { onAbort } from "../abort.js";
import { hasReason, isFault } from "../error.js";
import { backoffMs } from "../retry.js";
import type { Attempts } from "./attempts.js";
import { createBell } from "./bell.js";
import type { Registration } from "./registration.js";
import type { Session } from "./session.js";

interface AssignmentStream {
  /** Leaves the present stream, which may be outdated or on a dead replica, for a new one. */
  reopen(): void;
  /** Listens until the agent ends. Rejects when the server refuses it. */
  keep(onOpen: () => void): Promise<void>;
}

/** The server speaks at least every 10 s. */
const SILENCE_MS = 15_000;

export function createStream(session: Session, registration: Registration, attempts: Attempts): AssignmentStream {
  const { client, settings, closing } = session;
  const bell = createBell(closing);
  let current = new AbortController();
  let failures = 0;

  async function listen(registrationId: string, onOpen: () => void): Promise<void> {
    const stream = new AbortController();
    current = stream;
    const { signal } = stream;
    const unwatch = onAbort(closing, () => stream.abort());
    const silence = setTimeout(() => stream.abort(), SILENCE_MS);
    try {
      const request = { agentName: settings.name, registrationId, batched: true };
      for await (const { event } of client.tasks.watchAssignments(request, { signal })) {
        if (signal.aborted) return;
        silence.refresh();
        if (event.case === "batch") {
          for (const { leaseId, reason } of event.value.ended) attempts.end(leaseId, reason);
          for (const assignment of event.value.assignments) attempts.begin(assignment);
        } else if (event.case === "open") {
          failures = 0;
          attempts.keepOnly(event.value.leaseIds);
          onOpen();
        }
      }
    } catch (error) {
      // Only a heartbeat can tell whether the agent outdated the registration itself.
      if (hasReason(error, "REGISTRATION_OUTDATED") || hasReason(error, "AGENT_NOT_FOUND")) registration.refresh();
      else if (!signal.aborted && !isFault(error) && !hasReason(error, "CALL_FAILED")) throw error;
    } finally {
      clearTimeout(silence);
      unwatch();
      stream.abort();
    }
  }

  return {
    reopen() {
      current.abort();
      bell.ring();
    },
    async keep(onOpen) {
      while (!closing.aborted) {
        const registrationId = registration.id();
        if (registrationId !== undefined) await listen(registrationId, onOpen);
        await bell.rest(backoffMs(failures++));
      }
    },
  };
}
