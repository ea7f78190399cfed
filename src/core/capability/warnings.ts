import { listOf, quote } from "../words.js";
import { compile } from "./match.js";
import { FLOWS } from "./normalise.js";

function formWarning(pattern: string): string | undefined {
  if (pattern === "*") return undefined;
  const colon = pattern.indexOf(":");
  if (colon < 1 || colon === pattern.length - 1) {
    const example = colon < 0 ? `action:${pattern}` : "action:auto-tag";
    return `is neither * nor flow:name; write it like ${quote(example)}`;
  }
  const flow = pattern.slice(0, colon);
  if (FLOWS.some(compile(flow))) return undefined;
  return `has the unknown flow ${quote(flow)}; the known flows are ${listOf(FLOWS)}`;
}

function slips(pattern: string): (string | false)[] {
  return [
    /[\s,]/.test(pattern) && "holds a space or comma; if it is two patterns, give them as two entries",
    /[?[{]/.test(pattern) && "holds ?, [ or {, which match only themselves; the one wildcard is *",
  ];
}

function about(pattern: string, warnings: readonly (string | false | undefined)[]): string[] {
  return warnings.filter(Boolean).map((warning) => `pattern ${quote(pattern)} ${warning}`);
}

/** What looks mistaken in normalised capability patterns, which are accepted all the same. */
export function patternWarnings(patterns: readonly string[]): string[] {
  return patterns.flatMap((pattern) => about(pattern, [formWarning(pattern), ...slips(pattern)]));
}

/** The same for patterns of principals or groups, which have no fixed form. */
export function typingWarnings(patterns: readonly string[]): string[] {
  return patterns.flatMap((pattern) => about(pattern, slips(pattern)));
}
