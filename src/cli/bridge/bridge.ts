import { setTimeout as sleep } from "node:timers/promises";
import { countOf } from "../../core/words.js";
import { type AgentOptions, createAgent } from "../../sdk/agent/agent.js";
import { createBell } from "../../sdk/agent/bell.js";
import { messageOf } from "../../sdk/agent/handler.js";
import { isRetryLater } from "../../sdk/work-errors.js";
import { handlerOf } from "./call.js";
import { ALL_DOWN, createOffers } from "./offers.js";
import { type Listener, type Listing, type Outside, Unreachable } from "./outside.js";

export interface BridgeOptions {
  /** What the agent SDK is told. Its `log` gets the bridge's own lines too. */
  readonly agent: AgentOptions & Required<Pick<AgentOptions, "log">>;
  /** Unset means 5 s. */
  readonly probeIntervalMs?: number;
  /** Unset means 10 minutes. */
  readonly idleMs?: number;
  readonly redact?: (text: string) => string;
}

interface Bridge {
  readonly name: string;
  /** Resolves after a drain, and rejects if the server refused the agent. */
  readonly closed: Promise<void>;
  stop(): Promise<void>;
}

/** How long a server that is started together with its bridge may take to listen. */
const START_MS = 30_000;
/** Bounds what a flood of failures or of change notices can cause. */
const LEAST_REST_MS = 100;
const LONGEST_REST_MS = 60_000;
const LONGEST_LINE = 1_000;
const MOST_WARNINGS = 200;

async function firstListing(outside: Outside, log: (message: string) => void): Promise<Listing> {
  const giveUp = performance.now() + START_MS;
  for (let isFirst = true; ; isFirst = false) {
    try {
      return await outside.list();
    } catch (error) {
      const message = `cannot use ${outside.noun}: ${messageOf(error)}`;
      if (!(error instanceof Unreachable || isRetryLater(error)) || performance.now() > giveUp)
        throw new Error(message);
      if (isFirst) log(`${message}; trying for ${START_MS / 1_000}s`);
      await sleep(500);
    }
  }
}

/** Resolves when the bridge is registered and listening. */
export async function startBridge(open: (listener: Listener) => Outside, options: BridgeOptions): Promise<Bridge> {
  const { probeIntervalMs = 5_000, idleMs = 600_000, redact = (text) => text } = options;
  const { maxOutputBytes = 256 * 1024 } = options.agent;
  const closing = new AbortController();
  const bell = createBell(closing.signal);
  const warned = new Set<string>();
  const shown = (message: string): string => redact(message).slice(0, LONGEST_LINE);
  function log(message: string): void {
    if (!message.endsWith(ALL_DOWN)) options.agent.log(shown(message));
  }
  function warn(message: string): void {
    if (warned.size < MOST_WARNINGS && warned.size < warned.add(shown(message)).size) log(message);
  }
  const outside = open({ onChange: bell.ring, warn });
  const { noun } = outside;
  function close(): Promise<void> {
    closing.abort();
    return outside.close();
  }

  try {
    const first = await firstListing(outside, log);
    const agent = createAgent({ ...first.fields, ...options.agent, log });
    const settings = { noun, agentName: agent.name, idleMs, maxOutputBytes, redact, onFailure: bell.ring };
    const offers = createOffers(agent, (offer) => handlerOf(offer, settings), warn);
    const counted = (count: number): string => countOf(count, "capability", "capabilities");

    async function follow(): Promise<void> {
      for (let failures = 0, pauseMs = 0; ; ) {
        await sleep(Math.max(LEAST_REST_MS, pauseMs), undefined, { ref: false });
        await bell.rest(failures > 0 ? Math.min(LEAST_REST_MS * 2 ** failures, probeIntervalMs) : probeIntervalMs);
        if (closing.signal.aborted) return;
        pauseMs = 0;
        try {
          const { count, changed } = offers.up((await outside.list()).offers);
          if (failures > 0) log(`${noun} is up again`);
          if (changed) log(`${noun} changed its list, and has ${counted(count)}`);
          failures = 0;
        } catch (error) {
          if (closing.signal.aborted) return;
          // A server that limits its rate is there, and tasks learn from it when to come back.
          if (isRetryLater(error)) pauseMs = Math.min(error.retryAfterMs ?? probeIntervalMs, LONGEST_REST_MS);
          else if (failures++ === 0) {
            log(`${noun} is down: ${messageOf(error)}`);
            offers.down();
          }
        }
      }
    }

    const { count } = offers.up(first.offers);
    await agent.start();
    log(`${agent.name} is serving ${counted(count)} of ${noun}`);
    void follow();
    const closed = agent.closed.finally(close);
    return { name: agent.name, closed, stop: () => agent.stop().then(() => closed) };
  } catch (error) {
    await close();
    if (error instanceof Error) error.message = shown(error.message);
    throw error;
  }
}
