import { canonical } from "../../core/capability/normalise.js";
import { faultAt, type Place, placeText } from "../../files/place.js";
import { FlowSchema } from "../../gen/caproute/v1/catalog_pb.js";
import { checkNoDebris, checkSpelled } from "./legacy-debris.js";

const PREFIXES = FlowSchema.values.slice(1).map(({ localName }) => `${localName.toLowerCase()}:`);
const ELEMENT = /\s*(?!\s)(?:"([^"\\]*(?:\\.[^"\\]*)*)"\s*|'([^'\\]*)'\s*|([^",{}[\]]*))(?:,|$)/y;
/** Other languages' lists and other separators. An apostrophe within a word is neither. */
const STRAY = /[;|"{}[\]<>`“”‘«»\\，、；]|^[('’]|['’]$|\('|'\)|\([^()]*$|\)(?<=^[^()]*\))/;

function unescaped(quoted: string): string {
  return quoted.replace(/\\(?:(["\\/])|u([\da-f]{4}))/gi, (_escape, character: string | undefined, code: string) =>
    character === undefined ? String.fromCharCode(Number.parseInt(code, 16)) : character,
  );
}

/** A name may have spaces, but several words such as auto-tag are several names. */
function checkOneName(entry: string, place: Place): string {
  const words = entry.trim().split(/\s+/);
  if (words.filter((word) => /\w[-_:/][\w*]/.test(word)).length < 2) return entry;
  throw faultAt(
    place,
    `capability "${entry.trim()}" looks like a list; separate it with commas, or if it is one name, quote it in an array`,
  );
}

/** The entries of `a,b`, of a PostgreSQL array `{a,"b c"}`, or of a JSON or Python list. */
function entriesOf(cell: string, place: Place): string[] {
  if (!/^[{[]/.test(cell)) return cell.split(/[,\n]/).map((entry) => checkOneName(entry, place));
  checkNoDebris("capability", cell, place);
  const broken = (): Error =>
    faultAt(place, `capabilities ${cell} is not a whole, flat array; write it in double quotes, like "a,b,c"`);
  if (!/^(\{.*\}|\[.*\])$/s.test(cell)) throw broken();
  const inner = cell.slice(1, -1);
  const entries: string[] = [];
  for (ELEMENT.lastIndex = 0; ELEMENT.lastIndex < inner.length; ) {
    const match = ELEMENT.exec(inner);
    if (!match) throw broken();
    const [, quoted, singleQuoted, bare = ""] = match;
    if (quoted !== undefined) entries.push(unescaped(quoted));
    else if (singleQuoted !== undefined) entries.push(singleQuoted);
    else if (canonical(bare) !== "null") entries.push(checkOneName(bare, place));
  }
  return entries;
}

function patternOf(entry: string, place: Place, warnings: string[]): string {
  if (entry === "*") return entry;
  checkNoDebris("capability", entry, place);
  checkSpelled("capability", entry, place);
  const stray = STRAY.exec(entry)?.[0][0];
  if (stray)
    throw faultAt(
      place,
      `capability "${entry}" holds ${stray}, as if from another kind of list; separate capabilities with commas alone`,
    );
  if (/\s/.test(entry)) warnings.push(`${placeText(place)}: "${entry}" is read as one capability; a list needs commas`);
  if (PREFIXES.some((prefix) => entry.startsWith(prefix))) {
    warnings.push(`${placeText(place)}: "${entry}" already has a flow prefix, and is kept as it is`);
    return entry;
  }
  if (entry.includes("*"))
    throw faultAt(place, `capability "${entry}" would become a wildcard; write action:${entry} if that is meant`);
  if (entry.includes(":"))
    warnings.push(`${placeText(place)}: "${entry}" starts with no known flow, and becomes action:${entry}`);
  return `action:${entry}`;
}

/** The patterns that a cell of comma-separated capabilities stands for. */
export function legacyPatterns(cell: string, place: Place, warnings: string[]): string[] {
  const entries = new Set(entriesOf(cell, place).map(canonical));
  entries.delete("");
  return [...new Set([...entries].map((entry) => patternOf(entry, place, warnings)))];
}
