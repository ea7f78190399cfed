import { fold } from "../../core/capability/normalise.js";
import { faultAt, type Place, placeText } from "../../files/place.js";
import { FlowSchema } from "../../gen/caproute/v1/catalog_pb.js";

const PREFIXES = FlowSchema.values.slice(1).map(({ localName }) => `${localName.toLowerCase()}:`);
const ELEMENT = /\s*(?:"((?:[^"\\]|\\.)*)"\s*|([^",{}[\]]*))(?:,|$)/y;

/** The entries of `a,b`, of a PostgreSQL array `{a,"b c"}`, or of a JSON one. */
function entriesOf(cell: string, place: Place): string[] {
  if (!/^[{[]/.test(cell)) return cell.split(/[,\n]/);
  const broken = (): Error =>
    faultAt(place, `capabilities ${cell} is not a whole, flat array; write it in double quotes, like "a,b,c"`);
  if (!/^(\{.*\}|\[.*\])$/s.test(cell)) throw broken();
  const inner = cell.slice(1, -1);
  const entries: string[] = [];
  for (ELEMENT.lastIndex = 0; ELEMENT.lastIndex < inner.length; ) {
    const match = ELEMENT.exec(inner);
    if (!match) throw broken();
    const [, quoted, bare = ""] = match;
    if (quoted !== undefined) entries.push(quoted.replace(/\\(["\\])/g, "$1"));
    else if (fold(bare) !== "null") entries.push(bare);
  }
  return entries;
}

function patternOf(entry: string, place: Place, warnings: string[]): string {
  if (entry === "*") return entry;
  const stray = /[;|"{}]/.exec(entry)?.[0];
  if (stray) throw faultAt(place, `capability "${entry}" holds ${stray}; separate capabilities with commas alone`);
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
  const entries = new Set(entriesOf(cell, place).map(fold));
  entries.delete("");
  return [...new Set([...entries].map((entry) => patternOf(entry, place, warnings)))];
}
