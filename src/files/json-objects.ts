const [QUOTE, BACKSLASH, BRACE, BRACKET, COMMA] = [...'"\\{[,'].map((character) => character.charCodeAt(0));

/** Counts, without parsing, the objects and arrays inside the outermost one, and the commas between values. */
export function countJson(json: string): { objects: number; commas: number } {
  let objects = -1;
  let commas = 0;
  let quoted = false;
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) quoted = !quoted;
    else if (quoted) at += code === BACKSLASH ? 1 : 0;
    else if (code === BRACE || code === BRACKET) objects++;
    else if (code === COMMA) commas++;
  }
  return { objects, commas };
}
