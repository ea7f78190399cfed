const QUOTES = "\"'`‘’“”«»\\\\";
const WRAPPED = new RegExp(`^[[({<${QUOTES}]|[${QUOTES}][\\])}>]*$`);
const LEADING = new RegExp(`^[[({<${QUOTES}\\s]+|(?<=^\\w+:)[${QUOTES}]+`, "g");
const TRAILING = new RegExp(`[${QUOTES}\\s]$`);
const OPENERS: Readonly<Record<string, string>> = { "]": "[", ")": "(", "}": "{", ">": "<" };

/** A bracket that closes one within the name is part of the name. */
function endsInWrapping(text: string): boolean {
  const last = text.slice(-1);
  const opener = OPENERS[last];
  return opener ? text.split(last).length > text.split(opener).length : TRAILING.test(text);
}

function bare(text: string): string {
  let name = text.replace(LEADING, "");
  while (endsInWrapping(name)) name = name.slice(0, -1);
  return name;
}

/** The names inside a requirement that came in brackets or quotes, as `["a", "b"]` does. None if it did not. */
export function unwrap(requirement: string): string[] {
  return WRAPPED.test(requirement) ? [...new Set(requirement.split(",").map(bare))].filter(Boolean) : [];
}
