import { randomUUID } from "node:crypto";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { hasReason, isFault } from "../error.js";
import { RENEW_AFTER, renewalTimeoutMs } from "../renewal.js";
import { backoffMs } from "../retry.js";
import type { Attempts } from "./attempts.js";
import { createBell } from "./bell.js";
import { messageOf } from "./handler.js";
import type { Session } from "./session.js";

export interface Registration {
  /** Unset while it registers. */
  id(): string | undefined;
  /** Reports to the server now. */
  refresh(): void;
  drain(): void;
  isDraining(): boolean;
  /** Keeps the agent registered. Resolves when it has drained or ends, and rejects when the server refuses it. */
  keep(attempts: Attempts, onReachable: () => void): Promise<void>;
  /** Best effort: without it, the agent goes offline when its heartbeat runs out. */
  deregister(timeoutMs: number): Promise<void>;
}

const DRAIN_BEAT_MS = 250;
/** One failure may be one replica's, while another holds an assignment that deregistering would lose. */
const DRAIN_FAILURES = 2;

function isForgotten(error: unknown): boolean {
  return hasReason(error, "AGENT_NOT_FOUND") || hasReason(error, "NOT_REGISTERED");
}

/** One loop sends both registrations and heartbeats, so the agent never outdates a call of its own. */
export function createRegistration(session: Session): Registration {
  const { client, settings, capabilities, presence, slots, closing } = session;
  const { name: agentName, heartbeatTtlMs, log } = settings;
  const processId = randomUUID();
  const bell = createBell(closing);
  const warned = new Set<string>();
  let registrationId: string | undefined;
  let registered: number | undefined;
  let draining = false;

  const health = () => ({ downCapabilities: capabilities.down(), draining, stuckHandlerCount: slots.stuckCount() });

  async function register(): Promise<void> {
    const revision = capabilities.revision();
    const declared = { capabilities: capabilities.patterns(), capabilityDetails: capabilities.details() };
    const agent = { ...settings.declaration, ...declared, ...health() };
    // If the reply is lost, the old id is outdated all the same.
    registrationId = undefined;
    const sent = performance.now();
    const reply = await client.agents.registerAgent(
      { agent, processId, heartbeatTtl: durationFromMs(heartbeatTtlMs) },
      { signal: closing },
    );
    presence.acknowledge(sent, reply.expireTime, agent);
    registrationId = reply.registrationId;
    registered = revision;
    for (const warning of reply.warnings.filter((text) => !warned.has(text))) {
      warned.add(warning);
      log(warning);
    }
  }

  /** Returns whether the agent has drained. */
  async function report(): Promise<boolean> {
    // The heartbeat comes first, so that a change of capabilities cannot take the name back from a successor.
    if (registrationId !== undefined) {
      const request = { agentName, registrationId, ...health() };
      try {
        const options = { signal: closing, timeoutMs: renewalTimeoutMs(heartbeatTtlMs) };
        const sent = performance.now();
        const { expireTime, openAssignmentCount } = await client.agents.heartbeat(request, options);
        presence.acknowledge(sent, expireTime, request);
        if (request.draining && openAssignmentCount === 0) return true;
        if (registered === capabilities.revision()) return false;
      } catch (error) {
        if (!isForgotten(error)) throw error;
        if (draining) return true;
        log("the server no longer knows this agent; registering again");
      }
    }
    await register();
    return false;
  }

  return {
    id: () => registrationId,
    refresh: bell.ring,
    isDraining: () => draining,
    drain() {
      draining = true;
      bell.ring();
    },
    async keep(attempts, onReachable) {
      const giveUp = performance.now() + settings.startMs;
      const beatMs = heartbeatTtlMs * RENEW_AFTER;
      const hasDrainedHere = (): boolean => draining && attempts.busyCount() === 0;
      for (let failures = 0; !closing.aborted; ) {
        if (draining && registered === undefined) return;
        const before = registrationId;
        try {
          if (await report()) return;
          if (failures > 0) log("the server answers again");
          if (failures > 0 || registrationId !== before) onReachable();
          failures = 0;
          attempts.wake();
          await bell.rest(hasDrainedHere() ? DRAIN_BEAT_MS : beatMs);
        } catch (error) {
          if (closing.aborted) return;
          if (!isFault(error) || (registered === undefined && performance.now() >= giveUp)) throw error;
          if (failures === 0) log(`${messageOf(error)}; trying again`);
          const restMs = Math.min(backoffMs(failures++), beatMs);
          if (failures >= DRAIN_FAILURES && hasDrainedHere()) return;
          await bell.rest(restMs);
        }
      }
    },
    async deregister(timeoutMs) {
      if (registrationId === undefined) return;
      await client.agents.deregisterAgent({ agentName, registrationId }, { timeoutMs }).catch((error: unknown) => {
        if (isFault(error)) log(`could not deregister: ${messageOf(error)}`);
      });
    },
  };
}
