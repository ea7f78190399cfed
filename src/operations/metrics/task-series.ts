import { Counter, Histogram, type Registry } from "prom-client";
import { described } from "./described.js";
import type { Labels } from "./label-limit.js";
import { ATTEMPT_RESULTS, RETURN_CAUSES, type TaskEvent } from "./task-events.js";

const SECONDS = [0.1, 0.5, 1, 5, 15, 60, 300, 900, 3_600];
const GROUP_STATES = ["succeeded", "failed", "cancelled"];
const QUEUE_STATES = ["unroutable", "cancelled"];

interface TaskSeries {
  /** Labels without a group stand for the tasks that end in a namespace's queue. */
  count(labels: Labels, event: TaskEvent): void;
  /** Makes the series that are missing, at zero, so that `increase()` sees their first count. */
  open(labels: Labels): void;
  remove(labels: Labels): void;
}

export function taskSeries(registry: Registry): TaskSeries {
  const about = (name: string, help: string, ...more: string[]) => described(registry, name, help, "group", ...more);
  const ended = new Counter(about("tasks_ended_total", "Tasks that ended.", "state"));
  const attempts = new Counter(about("task_attempts_total", "Attempts that ended.", "result"));
  const retries = new Counter(about("task_retries_total", "Attempts after which the task was queued for another."));
  const returned = new Counter(about("assignments_returned_total", "Assignments that cost no attempt.", "cause"));
  const duration = new Histogram({ ...about("task_attempt_seconds", "Time of an attempt."), buckets: SECONDS });
  const queued = new Histogram({ ...about("task_queue_seconds", "Time from ready to a grant."), buckets: SECONDS });
  const opened = new Set<string>();
  const keyOf = ({ namespace, group }: Labels): string => `${namespace}/${group}`;

  function countersOf(labels: Labels): [Counter, Labels & Record<string, string>][] {
    const each = (counter: Counter, name: string, values: readonly string[]) =>
      values.map((value): [Counter, Labels & Record<string, string>] => [counter, { ...labels, [name]: value }]);
    if (labels.group === undefined) return each(ended, "state", QUEUE_STATES);
    return [
      ...each(ended, "state", GROUP_STATES),
      ...each(attempts, "result", ATTEMPT_RESULTS),
      ...each(returned, "cause", RETURN_CAUSES),
      [retries, labels],
    ];
  }

  function open(labels: Labels): void {
    // Zeroing a histogram again would erase it.
    if (opened.has(keyOf(labels))) return;
    opened.add(keyOf(labels));
    for (const [counter, own] of countersOf(labels)) counter.inc(own, 0);
    if (labels.group !== undefined) for (const histogram of [duration, queued]) histogram.zero(labels);
  }

  return {
    open,
    count(labels, event) {
      open(labels);
      switch (event.kind) {
        case "granted":
          return queued.observe(labels, event.seconds);
        case "returned":
          return returned.inc({ cause: event.cause, ...labels });
        case "ended":
          return ended.inc({ state: event.state, ...labels });
        case "attempted":
          attempts.inc({ result: event.result, ...labels });
          duration.observe(labels, event.seconds);
          if (event.retried) retries.inc(labels);
      }
    },
    remove(labels) {
      opened.delete(keyOf(labels));
      for (const [counter, own] of countersOf(labels)) counter.remove(own);
      for (const histogram of [duration, queued]) histogram.remove(labels);
    },
  };
}
