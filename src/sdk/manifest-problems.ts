import type { Place } from "../files/place.js";
import { looseKey, spellingHint } from "../files/spelling.js";
import { childOf, described, type Tree } from "../files/tree.js";
import { manifestSchema, type Schema, type Violation } from "./manifest-schema.js";

export interface ManifestProblem extends Place {
  readonly message: string;
}

const IN_CODE: ReadonlyMap<string, string> = new Map([
  ["capabilities", 'agent.capability("action:triage", handler)'],
  ["capability", 'agent.capability("action:triage", handler)'],
  ["capabilitydetails", 'agent.capability("action:triage", handler, { description, inputSchema })'],
  ["version", 'createAgent({ version: "1.0.0" })'],
  ["capacity", "createAgent({ capacity: 4 })"],
]);

function keysOf({ properties = {} }: Schema): string[] {
  return Object.keys(properties).filter((key) => key !== "$schema");
}

function unknownKey(key: string, path: string, schema: Schema): string {
  if (schema.patternProperties) {
    return `"${key}" in ${path} is no variable name; use letters, digits and underscores, and no digit first`;
  }
  const code = IN_CODE.get(looseKey(key));
  if (code) return `"${key}" does not belong in a manifest; register this in code, with ${code}`;
  const root = manifestSchema();
  const homes = [["", root] as const, ...Object.entries(root.properties ?? {})];
  const home = homes.find(([, section]) => keysOf(section).includes(key))?.[0];
  const remedy =
    home === undefined ? spellingHint(key, keysOf(schema)) : `move it ${home ? `under ${home}` : "to the top level"}`;
  return `unknown key "${key}"${path && ` in ${path}`}; ${remedy}`;
}

function placeOfKey(tree: Tree, key: string): Place {
  return (tree.kind === "mapping" ? tree.entries.get(key)?.place : undefined) ?? tree.place;
}

/** Words a violation of the schema in terms of the file. */
export function problemOf(root: Tree, violation: Violation): ManifestProblem {
  const { keys, schema } = violation;
  const path = keys.join(".");
  let tree = root;
  let place = root.place;
  for (const key of keys) {
    const entry = tree.kind === "mapping" ? tree.entries.get(key) : undefined;
    if (entry) ({ value: tree, place } = entry);
  }
  if (violation.kind === "unknown") {
    const { key } = violation;
    return { ...placeOfKey(tree, key), message: unknownKey(key, path, schema) };
  }
  if (violation.kind === "missing") {
    const { key } = violation;
    return { ...place, message: `${key} is missing; add it as ${schema.properties?.[key]?.description}` };
  }
  // A variable may hold a secret, which must not reach a log.
  const found = keys[0] === "environment" && tree.kind === "scalar" && tree.value !== null;
  const actual = found ? "" : `, but is ${described(tree)}`;
  return { ...place, message: `${path || "the file"} must be ${schema.description}${actual}` };
}

/** The one rule that JSON Schema cannot state. */
export function boundsProblems(root: Tree, min: unknown, max: unknown): ManifestProblem[] {
  if (typeof min !== "number" || typeof max !== "number" || min <= max) return [];
  const remedy = `lower min_instances to ${max}, or raise max_instances to ${min}`;
  const message = `scaling.min_instances (${min}) is above max_instances (${max}); ${remedy}`;
  return [{ ...placeOfKey(childOf(root, "scaling") ?? root, "min_instances"), message }];
}
