import { type Difference, differenceOf } from "../../core/fleet/difference.js";
import { snakeCase } from "../../core/words.js";
import type { Turn } from "../../engine/command.js";
import type { RecordedChange } from "../../store/entities/record.js";
import { digestOf } from "../digest.js";
import { propertiesOf, type Storage } from "./declaration.js";

/** What a write does to a resource, in words that hold no secret. */
export function differenceIn<Row extends object>(
  storage: Storage<Row>,
  before: Row | null | undefined,
  row: Row | null,
): Difference {
  const [was, is] = [before, row].map((each) =>
    each && storage.inWords ? { ...each, ...storage.inWords(each) } : each,
  );
  const { action, details } = differenceOf(was, is, propertiesOf(storage, "shown"));
  if (!before || !row) return { action, details };
  const secrets = propertiesOf(storage, "secret")
    .filter((property) => digestOf([before[property]]) !== digestOf([row[property]]))
    .map((property) => `${snakeCase(property)}: changed`);
  return { action: secrets.length > 0 ? "UPDATED" : action, details: [...details, ...secrets] };
}

export function recordChange({ draft, history }: Turn, change: RecordedChange, actor: string): void {
  history.insert("decision", {
    id: draft.next().id,
    kind: "CHANGE",
    createTime: draft.now,
    lastTime: draft.now,
    count: 1,
    actor,
    change,
    outcome: null,
    retryable: false,
    route: null,
    reason: "",
    taskId: null,
    terms: null,
    traceparent: null,
  });
}
