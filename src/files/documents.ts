import { readJson } from "./json.js";
import type { TextFile } from "./text.js";
import type { Tree } from "./tree.js";
import { readYaml } from "./yaml.js";

/** Reads a file that may be YAML or JSON. Its start tells which, unless it is named as YAML. */
export function readDocuments(source: TextFile): Tree[] {
  const isJson = !/\.ya?ml$/i.test(source.file) && /^\s*([{[]|\/[/*])/.test(source.text);
  return isJson ? readJson(source) : readYaml(source);
}
