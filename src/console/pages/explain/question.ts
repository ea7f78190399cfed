import { fromJsonString, type MessageInitShape, toJsonString } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { useEffect, useRef, useState } from "preact/hooks";
import { type ExplainRequestSchema, type Route, RouteSchema } from "../../../gen/caproute/v1/routing_pb.js";
import { costEntries, costsIn, entriesOf, labelsIn, lineOf } from "../../data/entries.js";
import { currentPlace, go, type Query } from "../../data/place.js";

export type Request = Exclude<MessageInitShape<typeof ExplainRequestSchema>, { $typeName: string }>;

/** A chain cannot be typed: it follows from a live parent. */
type RouteField = Exclude<keyof Route, `$${string}` | "chain">;
export type Field = RouteField | "labels" | "priority" | "maxWait";

/** What the form holds: the text as typed. */
export type Question = Readonly<Record<Field, string>>;

/** Each field's name in the address. A field that is added to Route does not compile until it is here. */
const PARAMETERS: Readonly<Record<Field, string>> = {
  requiredCapabilities: "requires",
  principal: "principal",
  agent: "agent",
  executor: "executor",
  forTask: "task",
  preferredAgents: "prefer",
  excludedAgents: "exclude",
  costs: "cost",
  affinityKey: "key",
  parentLeaseId: "parent",
  labels: "label",
  priority: "priority",
  maxWait: "wait",
};
const FIELDS = Object.keys(PARAMETERS) as Field[];
const LISTS = new Set<Field>(["requiredCapabilities", "preferredAgents", "excludedAgents", "costs", "labels"]);

/** The route that a "Why?" link carries. */
export function routeIn(query: URLSearchParams): Route | undefined {
  try {
    return fromJsonString(RouteSchema, query.get("route") ?? "");
  } catch {
    return undefined;
  }
}

/** A delegation's parent may have ended, and a workload's principal is `*`. No request can state either. */
export function canBeTyped({ chain, principal }: Route): boolean {
  return chain.length === 0 && principal !== "*";
}

function textOf(value: Route[RouteField] | undefined): string {
  if (typeof value === "boolean") return value ? "1" : "";
  if (typeof value !== "object") return value ?? "";
  return lineOf(Array.isArray(value) ? value : costEntries(value));
}

export function questionOf(query: URLSearchParams, route = routeIn(query)): Question {
  function read(field: Field): string {
    const values = query.getAll(PARAMETERS[field]);
    if (values.length === 0) return textOf(route?.[field as RouteField]);
    return LISTS.has(field) ? lineOf(values) : (values[0] ?? "");
  }
  return Object.fromEntries(FIELDS.map((field) => [field, read(field)])) as Question;
}

export function queryOf(question: Question): Query {
  return Object.fromEntries(
    FIELDS.map((field) => [PARAMETERS[field], LISTS.has(field) ? entriesOf(question[field]) : question[field]]),
  );
}

/** The query for the same work with some of its route changed. Without a `question`, it carries the whole route. */
export function queryWith(change: Partial<Route>, route: Route, question: Question | undefined): Query {
  if (!question) return { route: toJsonString(RouteSchema, { ...route, ...change }) };
  const changed = FIELDS.filter((field) => field in change).map((field) => [
    field,
    textOf(change[field as RouteField]),
  ]);
  return queryOf({ ...question, ...Object.fromEntries(changed) });
}

/** What is wrong with the fields that cannot even be sent. The server judges the others. */
export function flawsOf({ priority, maxWait }: Question): Partial<Question> {
  return {
    ...(/^\s*(-?\d{1,9})?\s*$/.test(priority) ? {} : { priority: "Give a whole number." }),
    ...(Number(maxWait) >= 0 && Number(maxWait) <= 86_400 ? {} : { maxWait: "Give 0 to 86,400 seconds." }),
  };
}

export function requestOf(question: Question): Request {
  return {
    requiredCapabilities: entriesOf(question.requiredCapabilities),
    principal: question.principal.trim(),
    agent: question.agent.trim(),
    executor: question.executor,
    forTask: question.forTask === "1",
    preferredAgents: entriesOf(question.preferredAgents),
    excludedAgents: entriesOf(question.excludedAgents),
    costs: costsIn(entriesOf(question.costs)),
    affinityKey: question.affinityKey,
    parentLeaseId: question.parentLeaseId.trim(),
    labels: labelsIn(entriesOf(question.labels)),
    priority: Number(question.priority),
    maxWait: question.maxWait.trim() ? durationFromMs(Math.round(Number(question.maxWait) * 1_000)) : undefined,
  } satisfies Record<Field, unknown>;
}

/** Keeps the question in the address. The form has its own copy, since the address drops a space just typed. */
export function useQuestion(query: URLSearchParams): [Question, (change: Partial<Question>) => void] {
  const [question, setQuestion] = useState(() => questionOf(query));
  const written = useRef<string>(undefined);
  // By the time that an effect runs, `query` may be behind the address, so it only says when to look.
  useEffect(() => {
    if (location.hash === written.current) return;
    written.current = undefined;
    setQuestion(questionOf(currentPlace().query));
  }, [query]);
  function change(fields: Partial<Question>): void {
    const next = { ...question, ...fields };
    setQuestion(next);
    go(["explain"], queryOf(next), { replace: true });
    written.current = location.hash;
  }
  return [question, change];
}
