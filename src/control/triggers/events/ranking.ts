import { mapInSlices, type Sliced } from "../../../core/slices.js";
import { productsIn, WELL_KNOWN } from "./products.js";
import { termsOf } from "./terms.js";

/** Something to find, by what it is about and what happens to that. */
export interface Entry<Item> {
  readonly item: Item;
  /** The terms of each way to name its subject. */
  readonly subjects: readonly (readonly string[])[];
  readonly happening: readonly string[];
  /** The terms of its subjects that say only where it comes from. */
  readonly source: readonly string[];
}

interface Match<Item> {
  readonly item: Item;
  readonly score: number;
  /** False if it is too weak to be offered as the answer. */
  readonly strong: boolean;
}

/** How a phrase fits one way to name an entry. */
interface Fit<Item> extends Match<Item> {
  readonly entry: Entry<Item>;
  /** The phrase's terms that are in the subject, and its others that are in the happening. */
  readonly named: readonly string[];
  readonly said: readonly string[];
  /** How many telling terms of the subject it leaves out. */
  readonly unnamed: number;
}

interface Query {
  readonly terms: readonly string[];
  /** What only says where something happens, as in "news in the repo". */
  readonly places: readonly string[];
}

const [CREATED = "", ANY = "", REPOSITORY = ""] = termsOf("created any repository");
/** People say "new" and "repo" of every kind of event, and "any" of one too, so these tell less than other words. */
const WEIGHTS = new Map([
  [CREATED, 0.7],
  [REPOSITORY, 0.7],
  [ANY, 0.5],
]);
/** Words for events as such, and for what happens to all things. Neither kind says what an event is about. */
const OF_EVENTS = new Set(termsOf("any event webhook notification"));
const OF_ALL_THINGS = new Set(termsOf("created edited deleted completed failed"));
/** "Monitor the repo" is about what goes on in one of these, and not about making one. */
const CONTAINERS = new Set(termsOf("repository organization project team"));
const PLACE =
  /\b(?:in|on|to|from|at|with)\s+(?:\w+\s+){0,2}?(repos?|repositor\w+|orgs?|organi[sz]ations?|projects?|teams?)\b/gi;
const HAPPENING_TERM = 0.97;
const UNSAID_SUBJECT_TERM = 0.6;
const UNSAID_HAPPENING_TERM = 0.02;
const LEAST_SHARE = 0.25;

export function entryOf<Item>(item: Item, subjects: readonly string[], happening: string, source = ""): Entry<Item> {
  return { item, subjects: subjects.map(termsOf), happening: termsOf(happening), source: termsOf(source) };
}

/** A phrase that names no happening, such as "comments on a commit", most likely means a new one. */
function costOfSilence(happening: readonly string[]): number {
  if (happening.includes(CREATED)) return 0.1;
  return happening.includes(ANY) ? 0.2 : 0.5;
}

function weightOf(terms: readonly string[]): number {
  return terms.reduce((sum, term) => sum + (WEIGHTS.get(term) ?? 1), 0);
}

/** Whether a term can tell an entry from the others of its source. */
function tells(term: string, { source }: Entry<unknown>): boolean {
  return !source.includes(term) && !WELL_KNOWN.has(term) && !OF_EVENTS.has(term);
}

function fit<Item>(entry: Entry<Item>, subject: readonly string[], { terms, places }: Query): Fit<Item> {
  const { item, happening } = entry;
  const named = terms.filter((term) => subject.includes(term));
  const said = terms.filter((term) => happening.includes(term) && !subject.includes(term));
  const hits = [...named, ...said];
  const score =
    weightOf(named) +
    (said.length > 0 ? HAPPENING_TERM * weightOf(said) : -costOfSilence(happening)) -
    UNSAID_SUBJECT_TERM * (subject.length - named.length) -
    UNSAID_HAPPENING_TERM * Math.min(happening.length - said.length, 4);
  const telling = subject.filter((term) => tells(term, entry) && !OF_ALL_THINGS.has(term));
  const unnamed = telling.filter((term) => !named.includes(term)).length;
  const isPlace = (term: string): boolean =>
    places.includes(term) || (CONTAINERS.has(term) && said.every((other) => other === ANY));
  const evidence = hits.filter((term) => tells(term, entry) && !isPlace(term));
  const isIdentified = evidence.some((term) => telling.length === 0 || !OF_ALL_THINGS.has(term));
  // One word of a longer subject, as in "run daily", needs a second to back it.
  const backing = hits.filter((term) => term !== CREATED && !OF_EVENTS.has(term) && !isPlace(term));
  const isBacked = unnamed === 0 || backing.length > 1;
  const isEnough = named.length > 0 && unnamed * 2 <= telling.length && hits.length / terms.length >= LEAST_SHARE;
  const strong = isIdentified && isBacked && isEnough;
  return { item, score: named.length > 0 ? score : 0, strong, entry, named, said, unnamed };
}

/** Whether the phrase fits another entry in the same words, so that choosing the first would be a guess. */
function isGuess<Item>(first: Fit<Item>, other: Fit<Item>, { terms }: Query): boolean {
  const isSame = (a: readonly string[], b: readonly string[]): boolean => a.join() === b.join();
  if (!isSame(first.named, other.named) || !isSame(first.said, other.said) || other.unnamed > first.unnamed)
    return false;
  const [mine, theirs] = [first.entry.happening, other.entry.happening];
  if (first.said.length > 0) {
    const isSpelledOut = first.unnamed === 0 && first.said.length === mine.length;
    return !isSpelledOut && theirs.length <= mine.length;
  }
  const isOneWord = terms.filter((term) => tells(term, first.entry)).length <= 1;
  return isOneWord || costOfSilence(theirs) <= costOfSilence(mine);
}

export function termsIn({ subjects, happening }: Entry<unknown>): string[] {
  return [...subjects.flat(), ...happening];
}

/** The entries whose subject the phrase names, best first. If it names a product, only those that mention it are strong. */
export function* rank<Item>(entries: readonly Entry<Item>[], phrase: string): Sliced<Match<Item>[]> {
  const places = [...phrase.matchAll(PLACE)].flatMap(([, place = ""]) => termsOf(place));
  const query = { terms: termsOf(phrase), places };
  const [subjects, known] = [new Set<string>(), new Set<string>()];
  for (const entry of entries) {
    for (const term of entry.subjects.flat()) subjects.add(term);
    for (const term of termsIn(entry)) known.add(term);
    yield;
  }
  const products = productsIn(phrase, known, subjects);
  const suits = (entry: Entry<Item>): boolean =>
    products.length === 0 || termsIn(entry).some((term) => products.includes(term));
  const byScore = (a: Match<Item>, b: Match<Item>): number => b.score - a.score;
  const bests = yield* mapInSlices(entries, (entry) => {
    const fits = entry.subjects.map((subject) => fit(entry, subject, query)).sort(byScore);
    return fits.slice(0, 1).map((best) => ({ ...best, strong: fits.some(({ strong }) => strong) && suits(entry) }));
  });
  const [first, ...others] = bests
    .flat()
    .filter(({ score }) => score > 0)
    .sort(byScore);
  if (!first) return [];
  return [{ ...first, strong: first.strong && !others.some((other) => isGuess(first, other, query)) }, ...others];
}
