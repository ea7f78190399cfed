import { readFileSync, statSync } from "node:fs";
import { isToken, noToken } from "./token-source.js";

const MOST_BYTES = 65_536;

/** Reads the file at each call. `setting` names it in errors, since a token may have been given as the path. */
export function tokenFile(path: string, setting: string): () => string {
  return () => {
    let text = "";
    try {
      // A pipe would block the process, and could be read only once.
      const found = statSync(path);
      if (found.isFile() && found.size <= MOST_BYTES) text = readFileSync(path, "utf8").trim();
    } catch (error) {
      throw noToken(`the file of ${setting} cannot be read (${(error as NodeJS.ErrnoException).code})`);
    }
    if (isToken(text)) return text;
    throw noToken(`the file of ${setting} holds no token; give a regular file with the token alone, without Bearer`);
  };
}

export const BOTH_VARIABLES = "CAPROUTE_TOKEN and CAPROUTE_TOKEN_FILE are both set; unset one";
