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

const [CREATED = "", ANY = ""] = termsOf("created any");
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

function match<Item>({ item, happening }: Entry<Item>, subject: readonly string[], query: string[]): Match<Item> {
  const named = query.filter((term) => subject.includes(term)).length;
  const said = query.filter((term) => happening.includes(term) && !subject.includes(term)).length;
  const score =
    named +
    (said > 0 ? 0.9 * said : -costOfSilence(happening)) -
    UNSAID_SUBJECT_TERM * (subject.length - named) -
    UNSAID_HAPPENING_TERM * Math.min(happening.length - said, 4);
  const strong = named * 2 >= subject.length && (named + said) / query.length >= LEAST_SHARE;
  return { item, score: named > 0 ? score : 0, strong };
}

/** The entries whose subject the phrase names, best first. */
export function rank<Item>(entries: readonly Entry<Item>[], phrase: string): Match<Item>[] {
  const query = termsOf(phrase);
  const byScore = (a: Match<Item>, b: Match<Item>): number => b.score - a.score;
  return entries
    .flatMap((entry) =>
      entry.subjects
        .map((subject) => match(entry, subject, query))
        .sort(byScore)
        .slice(0, 1),
    )
    .filter(({ score }) => score > 0)
    .sort(byScore);
}
