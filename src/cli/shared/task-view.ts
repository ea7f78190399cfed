import { type Attempt, type Task, TaskState } from "../../gen/caproute/v1/task_pb.js";
import { abridged, printFields, printLines, printList, timeText } from "./output.js";
import { stateText } from "./task-progress.js";
import { routeText } from "./work.js";

const HIDDEN = "it involves a group that no rule lets you use";

function attemptText(task: Task, { agent, startTime, error }: Attempt, index: number): string {
  return `${index + 1} of ${task.maxAttempts}${agent && ` on ${agent}`} at ${timeText(startTime)}${error && `: ${error}`}`;
}

export function taskRow(task: Task): string[] {
  return [
    task.taskId,
    stateText(task) + (task.retriedByTaskId && ", retried"),
    task.hidden ? "(hidden)" : task.selectedAgent,
    task.hidden ? "" : `${task.attempts.length}/${task.maxAttempts}`,
    task.route?.principal ?? "",
    timeText(task.createTime),
    abridged(task.route?.requiredCapabilities ?? []) + (task.workflow && ` in workflow ${task.workflow}`),
  ];
}

export function printTaskRows(rows: readonly (readonly string[])[]): void {
  printList(["TASK", "STATE", "AGENT", "ATTEMPTS", "PRINCIPAL", "CREATED", "REQUIREMENTS"], rows, "No tasks.");
}

export function printTask(task: Task): void {
  printFields({
    Task: task.taskId,
    State: stateText(task),
    Hidden: task.hidden ? HIDDEN : "",
    Work: routeText(task.route),
    Workload: task.workloadId,
    Workflow: task.workflow,
    Agent: task.selectedAgent,
    Reason: task.routingReason,
    Error: task.error === task.routingReason ? "" : task.error,
    Parent: task.parentTaskId + (task.detached ? " (handed off)" : ""),
    "Retry of": task.retryOfTaskId,
    "Retried by": task.retriedByTaskId,
    Labels: Object.entries(task.labels).map(([key, value]) => `${key}=${value}`),
    Created: timeText(task.createTime),
    "Start time": timeText(task.startTime),
    Ended: timeText(task.endTime),
    Attempts: task.attempts.map((attempt, index) => attemptText(task, attempt, index)),
    Input: task.input ? JSON.stringify(task.input) : "",
    Output: task.state === TaskState.SUCCEEDED && task.output ? JSON.stringify(task.output) : "",
  });
}

/** Takes tasks oldest first. One whose parent is pruned or is someone else's stands at the margin. */
export function printTaskTree(tasks: readonly Task[]): void {
  const ids = new Set(tasks.map(({ taskId }) => taskId));
  const children = new Map<string, Task[]>();
  for (const task of tasks) {
    const parent = ids.has(task.parentTaskId) ? task.parentTaskId : "";
    const siblings = children.get(parent) ?? [];
    siblings.push(task);
    children.set(parent, siblings);
  }

  function printHop(task: Task, branch: string, indent: string): void {
    const below = children.get(task.taskId) ?? [];
    const heading = [
      task.route?.requiredCapabilities.join(", "),
      stateText(task) + (task.selectedAgent && ` on ${task.selectedAgent}`),
      task.workflow && `in workflow ${task.workflow}`,
      task.detached && "handed off",
      task.taskId,
      task.retryOfTaskId && `retry of ${task.retryOfTaskId}`,
      task.retriedByTaskId && `retried by ${task.retriedByTaskId}`,
      task.parentTaskId && !ids.has(task.parentTaskId) && `(from ${task.parentTaskId}, which is not shown)`,
    ];
    // The only attempt's error is the task's own.
    const attempts = task.attempts.flatMap((attempt, index) =>
      attempt.error && task.maxAttempts > 1 ? [`attempt ${attemptText(task, attempt, index)}`] : [],
    );
    const error = attempts.length > 0 && task.error === task.attempts.at(-1)?.error ? "" : task.error;
    const reasons = [...new Set([task.hidden && `hidden: ${HIDDEN}`, task.routingReason, ...attempts, error])].filter(
      Boolean,
    );
    const rail = indent + (below.length > 0 ? "│  " : "   ");
    printLines(branch + heading.filter(Boolean).join("  "), ...reasons.map((reason) => rail + reason));
    for (const child of below) {
      const last = child === below.at(-1);
      printHop(child, indent + (last ? "└─ " : "├─ "), indent + (last ? "   " : "│  "));
    }
  }

  for (const root of children.get("") ?? []) printHop(root, "", "");
}
