import { readDocuments } from "../files/documents.js";
import { placeText } from "../files/place.js";
import { readTextFile, type TextFile } from "../files/text.js";
import { isNull, type Tree } from "../files/tree.js";
import { boundsProblems, type ManifestProblem, problemOf } from "./manifest-problems.js";
import { manifestSchema, type Schema, schemaUnder, violationsOf } from "./manifest-schema.js";

/** How an agent is deployed, under the file's own keys. A section that the file leaves out is empty. */
export interface Manifest {
  /** The agent's group. */
  readonly name: string;
  /** Text such as `512Mi`, and `500m` or `0.5`. */
  readonly resources: { readonly memory?: string; readonly cpu?: string };
  /** As written: `1.10` and `true` are text. */
  readonly environment: Readonly<Record<string, string>>;
  readonly scaling: {
    readonly min_instances?: number;
    readonly max_instances?: number;
    readonly target_cpu_utilization?: number;
  };
}

/** Its message has one `file:line: problem` line for each problem, in the file's order. */
export class ManifestError extends Error {
  override readonly name = "ManifestError";
  readonly lines: readonly string[];

  constructor(problems: readonly ManifestProblem[]) {
    const lines = problems.toSorted((a, b) => a.line - b.line).map((at) => `${placeText(at)}: ${at.message}`);
    super(lines.map((line) => line.replace(/\p{Cc}/gu, " ")).join("\n"));
    this.lines = lines;
  }
}

/** The schema decides what a scalar means, not its looks: `PORT: 0080` is text and `min_instances: "2"` a number. */
function toValue(tree: Tree, schema: Schema | undefined): unknown {
  if (!schema) return null;
  if (tree.kind === "list") return [];
  if (tree.kind === "mapping") {
    const entries = [...tree.entries].flatMap(([key, { value }]) => {
      const under = schemaUnder(schema, key);
      return under?.type === "object" && isNull(value) ? [] : [[key, toValue(value, under)]];
    });
    return Object.fromEntries(entries);
  }
  if (tree.value === null) return null;
  if (typeof tree.value === "number" && schema.exclusiveMinimum !== undefined) return String(tree.value);
  // 1.000 is one to some writers and a thousand to others, so it stays text and is refused.
  return schema.type === "integer" && /^\s*\+?\d{1,15}(\.0{1,2})?\s*$/.test(tree.text) ? Number(tree.text) : tree.text;
}

export function parseManifest(source: TextFile): Manifest {
  const [tree, second] = readDocuments(source);
  if (!tree) throw new ManifestError([{ file: source.file, line: 1, message: "is empty; a manifest needs a name" }]);
  const value = toValue(tree, manifestSchema()) as Partial<Manifest> | null;
  const problems = [
    ...violationsOf(value).map((violation) => problemOf(tree, violation)),
    ...boundsProblems(tree, value?.scaling?.min_instances, value?.scaling?.max_instances),
    ...(second ? [{ ...second.place, message: "a second document starts here; give each agent its own file" }] : []),
  ];
  if (problems.length > 0) throw new ManifestError(problems);
  const { name = "", resources = {}, environment = {}, scaling = {} } = value ?? {};
  return { name, resources, environment, scaling };
}

/** Reads a YAML or JSON manifest, or throws one error that lists every problem with its line. */
export function readManifest(path: string): Manifest {
  const source = readTextFile(path);
  for (const warning of source.warnings) process.emitWarning(warning);
  return parseManifest(source);
}
