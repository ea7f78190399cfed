import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import { UNSTORABLE } from "../../sdk/payload.js";
import { isRetryLater } from "../../sdk/work-errors.js";
import { listOf, textIn } from "../imports/a2a-interfaces.js";
import { skillCapability } from "../imports/capabilities.js";
import { callSkill } from "./a2a-call.js";
import { cardReader, withExtendedSkills } from "./a2a-card.js";
import { idsOf } from "./a2a-ids.js";
import { type Chosen, chooseInterface, type Link, openLink, plainError } from "./a2a-link.js";
import type { Target } from "./credentials.js";
import {
  type Call,
  type Listener,
  type Outside,
  PROBE_MS,
  traced,
  Unauthorized,
  Unreachable,
  within,
} from "./outside.js";

interface Signing {
  /** Signs the ids that callers get. */
  readonly key: string;
  readonly namespace: string;
}

function isOutage(error: unknown): boolean {
  return error instanceof Unreachable || error instanceof Unauthorized;
}

/** A2A has no ping, but an agent that is there says that it has no such task. */
async function probe({ client, headers: serviceParameters }: Link): Promise<void> {
  try {
    await within(PROBE_MS, (signal) => client.getTask({ tenant: "", id: randomUUID() }, { signal, serviceParameters }));
  } catch (thrown) {
    const error = plainError(thrown);
    if (isOutage(error) || isRetryLater(error)) throw error;
  }
}

function fitted(value: unknown, length: number): string {
  return textIn(value).slice(0, length).replace(UNSTORABLE, "\ufffd");
}

export function a2aAgent(target: Target, { key, namespace }: Signing, { warn }: Listener): Outside {
  const readCard = cardReader(target);
  let link: Link | undefined;
  /** A card can outlive its agent, as a proxy's file. Agents log each probe as an error, so it is kept for doubt. */
  let inDoubt = true;

  async function relink(chosen: Chosen): Promise<Link> {
    // First, since gRPC would hand a new channel the old one's connection, with its long pause between tries.
    link?.close();
    link = await openLink(chosen, target);
    return link;
  }

  function run(skill: string, call: Call): Promise<object> {
    const ids = idsOf(key, [namespace, call.principal]);
    const span = { name: `SendMessage ${skill}`, attributes: { "caproute.skill": skill } };
    return traced(span, call, (sent) => callSkill(() => link as Link, skill, ids, sent)).catch((error: unknown) => {
      inDoubt ||= isOutage(error);
      throw error;
    });
  }

  return {
    noun: "the A2A agent",
    close: async () => link?.close(),
    async list() {
      const card = await readCard();
      const chosen = chooseInterface(card, target);
      const address = new URL(chosen.address);
      if (target.hasHeaders && !target.trusts(address))
        warn(
          `the card points to ${address.origin}, which is called without the headers; if it is yours, add --trust-origin ${address.origin}`,
        );
      const current = link && isDeepStrictEqual(link.chosen, chosen) ? link : await relink(chosen);
      try {
        if (inDoubt || address.origin !== target.url.origin) await probe(current);
        inDoubt = false;
      } catch (error) {
        if (error instanceof Unreachable) await relink(chosen);
        if (error instanceof Unreachable && address.origin !== target.url.origin)
          throw new Unreachable(`its card points to ${address.origin}, and ${error.message}`);
        throw error;
      }
      const skills = listOf((await withExtendedSkills(card, current, target)).skills);
      const most = DEFAULT_LIMITS.patternsPerAgent;
      if (skills.length > most) throw new Error(`its card lists over ${most} skills`);
      return {
        fields: {
          description: fitted(card.description, 4_096),
          version: fitted(card.version, 255),
        },
        offers: skills.map((skill) => ({
          describe: () => skillCapability({ ...skill, id: textIn(skill.id) }),
          run: (call) => run(textIn(skill.id), call),
        })),
      };
    },
  };
}
