import { AGENT_CARD_PATH } from "@a2a-js/sdk";
import { ExtendedAgentCardNotConfiguredError, UnsupportedOperationError } from "@a2a-js/sdk/errors";
import { fieldsOf } from "../imports/a2a-interfaces.js";
import { chooseInterface, type Link, openLink, plainError } from "./a2a-link.js";
import type { Target } from "./credentials.js";
import { fetchFor } from "./http.js";
import { PROBE_MS, within } from "./outside.js";

type Card = Readonly<Record<string, unknown>>;

/** Beside the address, then at its root, and under the name that the card had before 0.3. */
function placesOf(url: URL): Set<string> {
  if (url.pathname.endsWith(".json")) return new Set([url.href]);
  const bases = [url.origin + url.pathname.replace(/\/$/, ""), url.origin];
  const names = [AGENT_CARD_PATH.replace(/^\//, ""), ".well-known/agent.json"];
  return new Set(bases.flatMap((base) => names.map((name) => `${base}/${name}${url.search}`)));
}

/** Once a card is found, only its place is asked, so that a failure there never brings another agent's card. */
export function cardReader(target: Target): () => Promise<Card> {
  let places = placesOf(target.url);
  return () =>
    within(PROBE_MS, async (signal) => {
      for (const place of places) {
        const headers = { accept: "application/json", "a2a-version": "1.0" };
        const response = await fetchFor(target)(place, { headers, signal });
        const text = await response.text();
        if (response.status === 404 || response.status === 405) continue;
        if (!response.ok) throw new Error(`it answered HTTP ${response.status} when asked for its card`);
        const card = cardIn(text);
        places = new Set([place]);
        return card;
      }
      throw new Error(`it has no card at ${Array.from(places, (place) => new URL(place).pathname).join(" or ")}`);
    });
}

function cardIn(text: string): Card {
  let card: Card;
  try {
    card = fieldsOf(JSON.parse(text));
  } catch {
    throw new Error("its card is not JSON");
  }
  // Protobuf's JSON leaves out an empty list.
  const { name, skills = [] } = card;
  if (typeof name === "string" && Array.isArray(skills)) return { ...card, skills };
  throw new Error('its card has no "name", or no "skills" list');
}

function isExtended({ capabilities, supportsAuthenticatedExtendedCard }: Card, target: Target): boolean {
  return target.hasHeaders && (fieldsOf(capabilities).extendedAgentCard ?? supportsAuthenticatedExtendedCard) === true;
}

/** An agent may show more skills, or all of them, only to a caller that it knows. */
export async function withExtendedSkills(card: Card, link: Link, target: Target): Promise<Card> {
  if (!isExtended(card, target) || !target.trusts(new URL(link.chosen.address))) return card;
  const { client, headers } = link;
  const serviceParameters = { ...headers, "A2A-Version": client.protocolVersion };
  try {
    const { skills } = await within(PROBE_MS, (signal) =>
      client.transport.getExtendedAgentCard({ tenant: "" }, { signal, serviceParameters }),
    );
    return { ...card, skills };
  } catch (error) {
    if (error instanceof ExtendedAgentCardNotConfiguredError || error instanceof UnsupportedOperationError) return card;
    throw plainError(error);
  }
}

/** The card with all its skills, for an import. */
export async function fetchCard(target: Target): Promise<object> {
  const card = await cardReader(target)();
  if (!isExtended(card, target)) return card;
  const link = await openLink(chooseInterface(card, target), target);
  return withExtendedSkills(card, link, target).finally(link.close);
}
