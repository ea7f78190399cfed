import { useEffect, useRef, useState } from "preact/hooks";
import { entriesOf, lineOf } from "../../data/entries.js";
import { go, type Query } from "../../data/place.js";

/** What the form holds. `requires` and `costs` are the text as typed. */
interface Question {
  readonly requires: string;
  readonly principal: string;
  readonly agent: string;
  readonly executor: string;
  readonly forTask: boolean;
  readonly costs: string;
  readonly affinityKey: string;
}

function questionOf(query: URLSearchParams): Question {
  return {
    requires: lineOf(query.getAll("requires")),
    principal: query.get("principal") ?? "",
    agent: query.get("agent") ?? "",
    executor: query.get("executor") ?? "",
    forTask: query.get("task") === "1",
    costs: lineOf(query.getAll("cost")),
    affinityKey: query.get("key") ?? "",
  };
}

export function queryOf({ requires, principal, agent, executor, forTask, costs, affinityKey }: Question): Query {
  return {
    requires: entriesOf(requires),
    principal,
    agent,
    executor,
    task: forTask ? "1" : "",
    cost: entriesOf(costs),
    key: affinityKey,
  };
}

/** Keeps the question in the address. The form has its own copy, since the address drops a space just typed. */
export function useQuestion(query: URLSearchParams): [Question, (change: Partial<Question>) => void] {
  const [question, setQuestion] = useState(() => questionOf(query));
  const shown = useRef(location.hash);
  useEffect(() => {
    if (location.hash === shown.current) return;
    shown.current = location.hash;
    setQuestion(questionOf(query));
  }, [query]);
  function change(fields: Partial<Question>): void {
    const next = { ...question, ...fields };
    setQuestion(next);
    go(["explain"], queryOf(next), { replace: true });
    shown.current = location.hash;
  }
  return [question, change];
}
