import { mapInSlices, type Sliced } from "../../../core/slices.js";
import { productsIn } from "./products.js";
import { termsOf } from "./terms.js";

/** Something to find, by what it is about and what happens to that. */
export interface Entry<Item> {
  readonly item: Item;
  /** The terms of each way to name its subject. */
  readonly subjects: readonly (readonly string[])[];
  readonly happening: readonly string[];
}

export interface Match<Item> {
  readonly item: Item;
  readonly score: number;
  /** False if it is too weak to be offered as the answer. */
  readonly strong: boolean;
}

const [CREATED = "", ANY = "", REPOSITORY = ""] = termsOf("created any repository");
/** People say "new" and "repo" of every kind of event, so these tell less than other words. */
const COMMON_TERM = 0.7;
const HAPPENING_TERM = 0.97;
const UNSAID_SUBJECT_TERM = 0.6;
const UNSAID_HAPPENING_TERM = 0.02;
const LEAST_SHARE = 0.25;

export function entryOf<Item>(item: Item, subjects: readonly string[], happening: string): Entry<Item> {
  return { item, subjects: subjects.map(termsOf), happening: termsOf(happening) };
}

/** A phrase that names no happening, such as "comments on a commit", most likely means a new one. */
function costOfSilence(happening: readonly string[]): number {
  if (happening.includes(CREATED)) return 0.1;
  return happening.includes(ANY) ? 0.2 : 0.5;
}

function weightOf(terms: readonly string[]): number {
  return terms.reduce((sum, term) => sum + (term === CREATED || term === REPOSITORY ? COMMON_TERM : 1), 0);
}

function match<Item>({ item, happening }: Entry<Item>, subject: readonly string[], query: string[]): Match<Item> {
  const named = query.filter((term) => subject.includes(term));
  const said = query.filter((term) => happening.includes(term) && !subject.includes(term));
  const score =
    weightOf(named) +
    (said.length > 0 ? HAPPENING_TERM * weightOf(said) : -costOfSilence(happening)) -
    UNSAID_SUBJECT_TERM * (subject.length - named.length) -
    UNSAID_HAPPENING_TERM * Math.min(happening.length - said.length, 4);
  const strong = named.length * 2 >= subject.length && (named.length + said.length) / query.length >= LEAST_SHARE;
  return { item, score: named.length > 0 ? score : 0, strong };
}

function termsIn({ subjects, happening }: Entry<unknown>): string[] {
  return [...subjects.flat(), ...happening];
}

/** The entries whose subject the phrase names, best first. If it names a product, only those that mention it are strong. */
export function* rank<Item>(entries: readonly Entry<Item>[], phrase: string): Sliced<Match<Item>[]> {
  const query = termsOf(phrase);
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
  const bests = yield* mapInSlices(entries, (entry) =>
    entry.subjects
      .map((subject) => match(entry, subject, query))
      .sort(byScore)
      .slice(0, 1)
      .map((best) => ({ ...best, strong: best.strong && suits(entry) })),
  );
  return bests
    .flat()
    .filter(({ score }) => score > 0)
    .sort(byScore);
}
