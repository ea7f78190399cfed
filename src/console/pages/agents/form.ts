import { canonical } from "../../../core/capability/normalise.js";
import type { Agent } from "../../../gen/caproute/v1/agent_pb.js";
import { entriesOf, lineOf } from "../../data/entries.js";

/** An agent's writable fields, as they are typed. */
export interface Form {
  readonly capabilities: readonly string[];
  readonly description: string;
  readonly version: string;
  readonly endpoint: string;
  readonly capacity: string;
  readonly credentials: string;
  readonly acceptsTasks: boolean;
}

export function formOf(agent: Agent): Form {
  const { capabilities, description, version, endpoint, acceptsTasks } = agent;
  const typed = { capacity: String(agent.capacity ?? 1), credentials: lineOf(agent.credentials, ", ") };
  return { capabilities, description, version, endpoint, acceptsTasks, ...typed };
}

export function agentOf(base: Agent, form: Form): Agent {
  const typed = { capacity: Number(form.capacity), credentials: entriesOf(form.credentials) };
  return { ...base, ...form, ...typed, capabilities: [...form.capabilities] };
}

export function withPattern(patterns: readonly string[], text: string): readonly string[] {
  const pattern = canonical(text);
  return pattern === "" || patterns.includes(pattern) ? patterns : [...patterns, pattern];
}

/** Redoes the edit from `base` to `mine` on top of `theirs`. Where both changed a field, mine counts. */
export function merged(base: Form, mine: Form, theirs: Form): Form {
  const edits = Object.entries(mine).filter(([field, value]) => value !== base[field as keyof Form]);
  const [had, has] = [new Set(base.capabilities), new Set(mine.capabilities)];
  const kept = theirs.capabilities.filter((pattern) => has.has(pattern) || !had.has(pattern));
  const added = mine.capabilities.filter((pattern) => !had.has(pattern));
  return { ...theirs, ...Object.fromEntries(edits), capabilities: [...new Set([...kept, ...added])] };
}
