import { distance } from "fastest-levenshtein";
import type { Sliced } from "../slices.js";
import { compareText, listOf } from "../words.js";
import type { Candidate } from "./candidates.js";
import { describeObstacle, obstaclesOf } from "./gates.js";
import { type Inquiry, isVisible, principalsWords } from "./inquiry.js";
import { undeclared } from "./refusal.js";
import { unwrap } from "./wrapping.js";

interface Suggestion {
  readonly message: string;
  readonly agent?: string;
  readonly capability?: string;
  readonly requirement?: string;
  readonly respelled?: string;
}

const MOST_SPELLINGS = 3;
/** Each requirement is compared with every pattern, so in a large fleet only the first few are. */
const MOST_COMPARISONS = 500_000;

function nameOf(capability: string): string {
  return capability.slice(capability.indexOf(":") + 1);
}

/** How many edits would make the requirement match the pattern, or Infinity if that is too many to be a slip. */
function slipsBetween(requirement: string, pattern: string): number {
  const star = pattern.indexOf("*");
  const literal = star < 0 ? pattern : pattern.slice(0, star);
  // The right name under the wrong flow, or under none.
  if (star < 0 && nameOf(requirement) === nameOf(pattern)) return 2;
  const allowed = nameOf(literal).length > 3 || nameOf(literal) === "" ? 2 : 1;
  const spellings = star < 0 ? [requirement] : [-1, 0, 1].map((more) => requirement.slice(0, literal.length + more));
  let fewest = Infinity;
  for (const spelling of spellings)
    if (Math.abs(spelling.length - literal.length) <= allowed) fewest = Math.min(fewest, distance(spelling, literal));
  // With no slip in the prefix, the mismatch lies past a wildcard, where this cannot measure it.
  return fewest > 0 && fewest <= allowed && literal.length > 3 ? fewest : Infinity;
}

/** The requirement with the pattern's spelling, keeping what a wildcard stands for. */
function respell(requirement: string, pattern: string): string {
  const star = pattern.indexOf("*");
  if (star < 0) return pattern;
  const literal = pattern.slice(0, star);
  const slipsUpTo = (end: number): number => distance(requirement.slice(0, end), literal);
  const cut = [star, star - 1, star + 1].reduce((best, next) => (slipsUpTo(next) < slipsUpTo(best) ? next : best));
  return literal + requirement.slice(cut);
}

function isAnyVisible(agents: Iterable<{ readonly group: string }>, inquiry: Inquiry): boolean {
  for (const { group } of agents) if (isVisible(group, inquiry)) return true;
  return false;
}

/** `name` is what the requirement holds inside any brackets or quotes. */
function* nearSpellings(requirement: string, name: string, inquiry: Inquiry): Sliced<Suggestion[]> {
  const near: { text: string; slips: number }[] = [];
  let looks = 0;
  for (const { text, value } of inquiry.fleet.index.all()) {
    if (++looks % 256 === 0) yield;
    const slips = slipsBetween(name, text);
    if (slips < Infinity && isAnyVisible(value.agents, inquiry)) near.push({ text, slips });
  }
  return near
    .sort((a, b) => a.slips - b.slips || compareText(a.text, b.text))
    .slice(0, MOST_SPELLINGS)
    .map(({ text }) => ({
      message: `Did you mean ${text} instead of ${requirement}?`,
      capability: text,
      requirement,
      respelled: respell(name, text),
    }));
}

function* withoutWrapping(requirement: string, names: readonly string[], inquiry: Inquiry): Sliced<Suggestion[]> {
  const [name = ""] = names;
  if (names.length > 1)
    return [{ message: `Send ${listOf(names)} as separate requirements, without brackets or quotes.`, requirement }];
  const capability = inquiry.fleet.index.match(name).find(({ value }) => isAnyVisible(value.agents, inquiry))?.text;
  const spellings = capability ? [] : yield* nearSpellings(requirement, name, inquiry);
  if (spellings.length > 0) return spellings;
  const message = `Did you mean ${name} instead of ${requirement}? Send it without brackets or quotes.`;
  return [{ message, capability, requirement, respelled: name }];
}

function smallestChange(nearest: Candidate | undefined, inquiry: Inquiry): Suggestion {
  const work = listOf(inquiry.route.requirements);
  if (!nearest && inquiry.route.restricted)
    return {
      message: `Ask an admin for a rule that allows ${listOf(principalsWords(inquiry.principals, inquiry))} to use ${work}.`,
    };
  if (!nearest) return { message: `Add an agent that declares ${work}.` };
  const { agent } = nearest;
  const remedies = new Set(
    obstaclesOf(agent, inquiry).map((obstacle) => describeObstacle(obstacle, agent, inquiry).remedy),
  );
  return { message: `To route this to ${agent.name}, ${[...remedies].join(", and ")}.`, agent: agent.name };
}

/** What would let refused work through: near spellings of what nobody declares, then the nearest agent's remedy. */
export function* suggest([nearest]: readonly Candidate[], inquiry: Inquiry): Sliced<Suggestion[]> {
  if (nearest?.distance === 0) return [];
  const unknown = undeclared(inquiry).map((requirement) => ({ requirement, names: unwrap(requirement) }));
  const spellings: Suggestion[] = [];
  for (const { requirement, names } of unknown.slice(0, Math.ceil(MOST_COMPARISONS / (inquiry.fleet.index.size + 1)))) {
    const found =
      names.length > 0
        ? withoutWrapping(requirement, names, inquiry)
        : nearSpellings(requirement, requirement, inquiry);
    spellings.push(...(yield* found));
  }
  // No agent should be told to declare the brackets.
  if (unknown.some(({ names }) => names.length > 0)) return spellings;
  const change = smallestChange(nearest, inquiry);
  if (spellings.length === 0) return [change];
  return [
    ...spellings,
    { ...change, message: `If the spelling is right, ${change.message.replace(/^./, (first) => first.toLowerCase())}` },
  ];
}
