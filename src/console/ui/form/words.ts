import type { Problem } from "../../data/api.js";

const camel = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

/** `maxWait` and `max_wait` are "max wait". */
export const spaced = (name: string): string => name.replace(/_|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();

export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** The innermost of `names` on the path of the field at fault, such as `rule.groups[2]`. */
export function fieldAtFault(problem: Problem | undefined, names: readonly string[]): string | undefined {
  const path = (problem?.field ?? "").replace(/\[.*?\]/g, "").split(".");
  return path.map(camel).findLast((name) => names.includes(name));
}

const QUOTED_OR_NAME = /"(?:[^"\\]|\\.)*"|(?<![\w:/.-])[a-z]+(?:_[a-z]+)+(?![\w:/-])/g;

/** The server's message as a sentence without the API's names. What it quotes is the user's, and stays. */
export function plainWords({ message, field }: Pick<Problem, "message" | "field">): string {
  const [, path = "", index] = /^(.*?)(?:\[(\d+)\])?$/.exec(field) ?? [];
  const subject = index ? `entry ${Number(index) + 1}` : spaced(path.replace(/^.*\./, ""));
  const named = /[.[]/.test(field) ? message.replace(field, () => subject) : message;
  const text = named.replace(QUOTED_OR_NAME, (found) => (found.startsWith('"') ? found : spaced(found)));
  return capital(/[.?]$/.test(text) ? text : `${text}.`);
}
