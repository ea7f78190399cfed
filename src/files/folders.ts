import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { readText, type TextFile, unreadable } from "./text.js";

const DOCUMENT = /\.(ya?ml|jsonc?)$/i;
/** Beside a repository's own files lie `.git`, `.github` and editors' copies. */
const SKIPPED = /^(\.|node_modules$)/;
/** Stops a path such as `/` before it takes minutes. */
const MOST_ENTRIES = 50_000;

function inspect(path: string): { real: string; names?: string[] } {
  try {
    return statSync(path).isDirectory()
      ? { real: realpathSync(path), names: readdirSync(path).sort() }
      : { real: statSync(path).isFile() ? realpathSync(path) : path };
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** The path itself, or if it is a folder the YAML and JSON files under it, by name. Each is keyed by its real path. */
function filesAt(root: string): Map<string, string> {
  const files = new Map<string, string>();
  const folders = new Set<string>();
  let entries = 0;

  function visit(path: string): void {
    if (++entries > MOST_ENTRIES) throw new Error(`${root}: holds over ${MOST_ENTRIES} files; name a smaller folder`);
    const { real, names } = inspect(path);
    if (!names && (path === root || DOCUMENT.test(path)) && !files.has(real)) files.set(real, path);
    // A link may lead back to a folder that has been read.
    if (!names || folders.has(real)) return;
    folders.add(real);
    for (const name of names) if (!SKIPPED.test(name)) visit(join(path, name));
  }

  visit(root);
  if (files.size === 0) throw new Error(`${root}: holds no .yaml, .yml or .json file`);
  return files;
}

/** Reads files, folders and `-` for standard input. A file that several paths lead to is read once. */
export async function readPaths(paths: readonly string[]): Promise<TextFile[]> {
  if (paths.includes("")) throw new Error("a path is empty; name a file or a folder, or - for standard input");
  const files = new Map(
    paths.flatMap((path) => (path === "-" ? [[path, path] as [string, string]] : [...filesAt(path)])),
  );
  const sources: TextFile[] = [];
  for (const file of files.values()) sources.push(await readText(file));
  return sources;
}
