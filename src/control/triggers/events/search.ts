import { forEachOf, mapInSlices, type Sliced } from "../../../core/slices.js";
import { compareText } from "../../../core/words.js";
import type { Listed } from "./event-type.js";
import { WELL_KNOWN } from "./products.js";
import { type Entry, entryOf, rank, termsIn } from "./ranking.js";
import { termsOf } from "./terms.js";

export interface Found {
  /** The closest first. */
  readonly types: readonly Listed[];
  /** `best`: the first is the answer. `source`: they are all the events of a source that the phrase names. */
  readonly kind: "best" | "source" | "unsure";
}

const PROVIDERS = { GITHUB: /\bgit ?hub\b/i, STANDARD_WEBHOOKS: /\bstandard[ _-]webhooks?\b/i };
/** The words with which people ask what a source has. */
const ASKING = new Set(
  termsOf(`any event webhook notification what which how can could list show tell find give send emit fire offer
  support available exist kind type about please`),
);

/** An operator's type is named like `stripe.invoice.paid` or `invoice.paid`: its source, its subject, then what happens. */
function ownEntry(type: Listed): Entry<Listed> {
  const { name, description } = type;
  const subjects = [name.replace(/\.[^.]*$/, ""), name, description];
  return entryOf(type, subjects, `${name} ${description}`, /^[^.]*(?=\.)/.exec(name)?.[0]);
}

/** The terms that name a source of an operator's types, and no subject of GitHub's. */
function* sourcesIn(phrase: string, entries: readonly Entry<Listed>[]): Sliced<string[]> {
  const [sources, builtIn] = [new Set(WELL_KNOWN), new Set<string>()];
  yield* forEachOf(entries, (entry) => {
    if (entry.item.builtIn) for (const term of termsIn(entry)) builtIn.add(term);
    else for (const term of entry.source) sources.add(term);
  });
  const topics = termsOf(phrase).filter((term) => !ASKING.has(term));
  // A word alone, as in "Chargebee triggers", is taken for a source even if only descriptions mention it.
  return topics.filter((term) => !builtIn.has(term) && (topics.length === 1 || sources.has(term)));
}

/** A whole kind of event, such as `github.issues`, comes before the many actions of the others. */
function* broadestFirst(types: Iterable<Listed>): Sliced<Listed[]> {
  const keyed = yield* mapInSlices(types, (type) => ({ type, depth: type.name.split(".").length }));
  return keyed.sort((a, b) => a.depth - b.depth || compareText(a.type.name, b.type.name)).map(({ type }) => type);
}

export function* search(own: readonly Listed[], builtIn: readonly Entry<Listed>[], phrase: string): Sliced<Found> {
  const entries = [...(yield* mapInSlices(own, ownEntry)), ...builtIn];
  const sources = yield* sourcesIn(phrase, entries);
  const sent = new Set<Listed>();
  const providers = Object.entries(PROVIDERS).flatMap(([provider, name]) => (name.test(phrase) ? [provider] : []));
  yield* forEachOf(entries, (entry) => {
    const isNamed = providers.includes(entry.item.provider) || termsIn(entry).some((term) => sources.includes(term));
    if (isNamed) sent.add(entry.item);
  });
  // A provider's name is no term, so the ranking would not prefer its events.
  const matches = yield* rank(providers.length > 0 ? entries.filter(({ item }) => sent.has(item)) : entries, phrase);
  const ranked = matches.map(({ item }) => item);

  const exact = entries.find(({ item }) => item.name === phrase.trim().toLowerCase());
  if (exact) return { kind: "best", types: [...new Set([exact.item, ...ranked])] };
  const terms = termsOf(phrase);
  const asksOnly = terms.every((term) => ASKING.has(term) || sources.includes(term));
  // "Email send" has only the words of a question, but may spell out the type `email.send`.
  const isQuestion = asksOnly && !termsOf(ranked[0]?.name ?? "").every((term) => terms.includes(term));
  if (matches[0]?.strong && !isQuestion) return { kind: "best", types: ranked };
  if (sent.size === 0) return { kind: "unsure", types: asksOnly ? [] : ranked };
  const closest = asksOnly ? [] : ranked.filter((type) => sent.has(type));
  return { kind: "source", types: [...new Set([...closest, ...(yield* broadestFirst(sent))])] };
}
