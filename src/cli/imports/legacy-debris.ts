import { quote } from "../../core/words.js";
import { faultAt, type Place } from "../../files/place.js";

/** What other programs leave in a cell, with its likely cause. */
const DEBRIS: readonly (readonly [RegExp, string])[] = [
  [/^#(n\/a|ref!|name\?|value!|div\/0!|null!|num!|spill!|error!)$/i, "is a spreadsheet's error; mend its formula"],
  [
    /^(n\/a|nan|none|nil|undefined|[[(<](na|null|none)[\])>]|\[object object\])$/i,
    "is how some programs write a missing value; give the real one, or nothing",
  ],
  [/^(['"`‘“].*['"`’”]|\*\*.+\*\*)$/s, "is wrapped in quotes or Markdown; remove them"],
  [/^[-*•] /, "starts with a list's bullet; remove it"],
  [/(\.\.\.|…)$/, "seems to have been cut short for display; export the table in full"],
];

/** Refuses a name or a capability that is evidently none. */
export function checkNoDebris(noun: string, text: string, place: Place): void {
  const cause = DEBRIS.find(([form]) => form.test(text))?.[1];
  if (cause) throw faultAt(place, `${noun} ${quote(text)} ${cause}`);
}

/** For what becomes a name or a pattern as it is written, without a slug. */
export function checkSpelled(noun: string, text: string, place: Place): void {
  if (!/[\p{L}\p{N}\p{So}*]/u.test(text))
    throw faultAt(place, `${noun} ${quote(text)} has no letter or digit; if it stands for nothing, remove it`);
}
