import { slugOf } from "../../core/slug.js";
import { readJson } from "../../files/json.js";
import { faultAt, placeText } from "../../files/place.js";
import type { TextFile } from "../../files/text.js";
import { childOf, jsonOfTree, type Tree, textOf } from "../../files/tree.js";
import { interfacesOf } from "./a2a-interfaces.js";
import { describedEntries, type Import, type ImportedAgent } from "./agents.js";
import { SKILL_PREFIX, skillCapability } from "./capabilities.js";

/** Version 1.0 lists its interfaces with the preferred one first; 0.x has `url`. */
function endpointOf(card: Tree): Tree | undefined {
  const interfaces = childOf(card, "supportedInterfaces") ?? childOf(card, "supported_interfaces");
  const preferred = interfaces?.kind === "list" ? interfaces.items[0] : undefined;
  return [childOf(preferred, "url"), childOf(card, "url")].find((url) => textOf(url));
}

function readCard(card: Tree, givenName: string | undefined, warnings: string[]): ImportedAgent {
  const title = childOf(card, "name");
  const text = textOf(title);
  if (!title || text === undefined) throw faultAt(card.place, 'is not an A2A agent card: it has no "name"');
  const skills = childOf(card, "skills");
  if (skills?.kind !== "list") throw faultAt(card.place, 'is not an A2A agent card: it has no "skills" list');
  const { place } = title;
  const name = givenName ?? slugOf(text);
  if (name === undefined) {
    throw faultAt(place, `no slug can be made from the name "${text}"; import this card by itself with --agent NAME`);
  }
  const endpoint = endpointOf(card);
  if (!endpoint) warnings.push(`${placeText(place)}: the card of ${name} gives no URL`);
  if (skills.items.length === 0) warnings.push(`${placeText(place)}: the card of ${name} lists no skills`);
  const written = { endpoint, description: childOf(card, "description"), version: childOf(card, "version") };
  const stated = Object.entries(written).flatMap(([field, tree]) => (tree && textOf(tree) ? [{ field, tree }] : []));
  const fields = Object.fromEntries(stated.map(({ field, tree }) => [field, textOf(tree)]));
  const reached = interfacesOf(jsonOfTree(card)).find(({ url }) => url === fields.endpoint);
  if (reached) Object.assign(fields, { endpointBinding: reached.protocolBinding, endpointTenant: reached.tenant });
  const fieldPlaces = new Map(stated.map(({ field, tree }) => [field, tree.place]));
  const described = describedEntries(
    skills.items,
    { noun: "skill", key: "id" },
    (id, skill) => skillCapability({ ...skill, id }),
    warnings,
  );
  return { name, place, prefix: SKILL_PREFIX, ...described, fields, fieldPlaces };
}

/** Reads agent cards, each as an agent named by the slug of its name, with `skill:ID` for each skill. */
export function readA2aCards(sources: readonly TextFile[], options: { agent?: string }): Import {
  const warnings = sources.flatMap((source) => source.warnings);
  const cards = sources.flatMap(readJson).flatMap((tree) => (tree.kind === "list" ? tree.items : [tree]));
  if (options.agent !== undefined && cards.length !== 1) {
    throw new Error(`--agent names one card, but ${cards.length} were given; import that card by itself`);
  }
  const agents = new Map<string, ImportedAgent>();
  for (const card of cards) {
    const agent = readCard(card, options.agent, warnings);
    const earlier = agents.get(agent.name)?.place;
    if (earlier) {
      throw faultAt(
        agent.place ?? card.place,
        `this card and ${placeText(earlier)} would both be the agent "${agent.name}", so nothing was imported; ` +
          "leave one out, and import it by itself with --agent NAME if it is another agent",
      );
    }
    agents.set(agent.name, agent);
  }
  return { agents: [...agents.values()], warnings };
}
