import { stemmer } from "stemmer";

const FILLER = new Set(
  `a an the this that it its is are was were be been being has have had get gets got do does to of on in at for from by with
  into as and or if when whenever each every someone somebody anyone we our us i my me you your they their there s github
  something stuff thing things trigger`.split(/\s+/),
);

/** Each line's words count as its first. */
const SYNONYMS = [
  "issue ticket bug",
  "repository repo",
  "organization organisation org",
  "workflow ci pipeline build",
  "deployment deploy",
  "release version",
  "comment reply",
  "sponsorship sponsor",
  "alert warning",
  "created new opened filed raised started added submitted posted",
  "deleted removed off",
  "edited updated changed modified",
  "completed finished done ended",
  "failed failure broken breaks",
  "passed succeeded success green",
  "published shipped",
  "transferred moved",
  "any all anything everything happens",
];
const MEANINGS = new Map(
  SYNONYMS.flatMap((line) => {
    const stems = line.split(" ").map((word) => stemmer(word));
    return stems.map((stem) => [stem, stems[0] ?? stem] as const);
  }),
);

/** The distinct meanings in a text. Names such as `acme/app` belong in a filter, and say nothing of the event. */
export function termsOf(text: string): string[] {
  const words = text
    .toLowerCase()
    .replace(/(?<![\w.-])[\w.-]+\/[\w.-]+/g, " ")
    .replace(/\b(prs?|(pull|merge)[ _-]requests?)\b/g, "pullrequest")
    // Before stemming, because "triggered" is a happening of its own.
    .replace(/\b(events|triggers|activity)\b/g, "any")
    .match(/[\p{L}\p{N}]+/gu);
  const stems = (words ?? []).filter((word) => !FILLER.has(word)).map((word) => stemmer(word));
  return [...new Set(stems.map((stem) => MEANINGS.get(stem) ?? stem))];
}
