/** Letters that Unicode does not decompose into a base and an accent. */
const PLAIN_LETTERS: Readonly<Record<string, string>> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  đ: "d",
  ħ: "h",
  ł: "l",
  ı: "i",
  þ: "th",
  ð: "d",
};

/** Cased letters, digits and the full-width hyphen. NFKD of the rest would make "tm" of ™ and "12" of ½. */
const SPELLING = /[\p{LC}\p{Nd}\uff0d]/gu;

/**
 * Makes a slug of lower-case letters, digits and hyphens from a name, adding `-2`, `-3` while `isTaken` says so.
 * Returns undefined if nothing of the name is left.
 */
export function slugOf(name: string, isTaken: (slug: string) => boolean = () => false): string | undefined {
  const base = name
    .replace(SPELLING, (character) => character.normalize("NFKD"))
    .toLowerCase()
    .replace(/\s/g, "-")
    .replace(/[^a-z0-9-]/g, (character) => PLAIN_LETTERS[character] ?? "")
    .replace(/-+/g, "-")
    .replace(/^-|-$/g, "");
  if (base === "") return undefined;
  let slug = base;
  for (let suffix = 2; isTaken(slug); suffix++) slug = `${base}-${suffix}`;
  return slug;
}
