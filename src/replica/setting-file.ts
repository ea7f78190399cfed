import { readFileSync } from "node:fs";

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file",
  ENAMETOOLONG: "there is no such file",
  EACCES: "this user may not read it",
  EISDIR: "it is a directory",
};

/** The error leaves the path out, because the secret itself may have been given in its place. */
export function readSettingFile(flag: string, path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code = "unknown error" } = error as NodeJS.ErrnoException;
    throw new Error(`cannot read ${flag}: ${CAUSES[code] ?? code}; give the path of a readable file`);
  }
}
