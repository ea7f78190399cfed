import { isDeepStrictEqual } from "node:util";
import { flawIn } from "../../core/capability/clean.js";
import { quote } from "../../core/words.js";
import type { CaprouteAgent, Handler } from "../../sdk/agent/agent.js";
import { checkedPattern } from "../../sdk/agent/capabilities.js";
import { messageOf } from "../../sdk/agent/handler.js";
import { DAY_MS } from "../../sdk/options.js";
import { payloadOf } from "../../sdk/payload.js";
import { collisionWords, type Described, withinLimit } from "../imports/capabilities.js";
import type { Offer } from "./outside.js";

/** Ends the line that the SDK logs for each capability that is down. The bridge logs one for them all. */
export const ALL_DOWN = "the whole of the bridge is down";
const DOWN = { probe: () => Promise.reject(new Error(ALL_DOWN)), probeIntervalMs: DAY_MS };

/** Keeps an agent's capabilities equal to the outside's list. */
interface Offers {
  up(offers: readonly Offer[]): { count: number; changed: boolean };
  /** They stay declared, so that their work waits and is not unroutable. */
  down(): void;
}

/** One that the server would refuse is left out, so that it does not take the others with it. */
function usable(offers: readonly Offer[], warn: (message: string) => void) {
  const found = new Map<string, { detail: Described; offer: Offer }>();
  for (const offer of offers) {
    try {
      const detail = offer.describe(warn);
      const { capability, originalName } = detail;
      const first = found.get(checkedPattern(capability))?.detail;
      const flaw = first ? `${quote(originalName)} is a repeat: ${collisionWords(first, detail)}` : flawIn(capability);
      if (flaw || originalName.length > 255) throw new Error(flaw ?? `the name of ${capability} is too long`);
      payloadOf({ originalName }, capability);
      found.set(capability, { detail, offer });
    } catch (error) {
      warn(`left out: ${messageOf(error)}`);
    }
  }
  return found;
}

export function createOffers(
  agent: CaprouteAgent,
  handlerOf: (offer: Offer) => Handler,
  warn: (message: string) => void,
): Offers {
  const declared = new Map<string, { detail: Described; handler: Handler }>();
  let isDown = false;

  function declare({ capability, ...options }: Described, handler: Handler): void {
    agent.capability(capability, handler, isDown ? { ...options, ...DOWN } : options);
  }

  return {
    up(offers) {
      const found = usable(offers, warn);
      const wasDown = isDown;
      let changed = false;
      isDown = false;
      for (const capability of declared.keys()) {
        if (found.has(capability)) continue;
        agent.drop(capability);
        changed = declared.delete(capability);
      }
      const details = Array.from(found.values(), ({ detail }) => detail);
      for (const detail of withinLimit(details, warn)) {
        const offer = found.get(detail.capability)?.offer;
        const isSame = isDeepStrictEqual(detail, declared.get(detail.capability)?.detail);
        if (!offer || (isSame && !wasDown)) continue;
        changed ||= !isSame;
        const handler = handlerOf(offer);
        declared.set(detail.capability, { detail, handler });
        declare(detail, handler);
      }
      return { count: declared.size, changed };
    },
    down() {
      if (isDown) return;
      isDown = true;
      for (const { detail, handler } of declared.values()) declare(detail, handler);
    },
  };
}
