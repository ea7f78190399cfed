import { type Task, TaskState } from "../gen/caproute/v1/task_pb.js";
import { printFields, printLines, timeText } from "./output.js";
import { stateText } from "./task-progress.js";
import { routeText } from "./work.js";

export function printTask(task: Task): void {
  printFields({
    Task: task.taskId,
    State: stateText(task),
    Work: routeText(task.route),
    Workload: task.workloadId,
    Workflow: task.workflow,
    Agent: task.selectedAgent,
    Reason: task.routingReason,
    Error: task.error === task.routingReason ? "" : task.error,
    Parent: task.parentTaskId + (task.detached ? " (handed off)" : ""),
    Labels: Object.entries(task.labels).map(([key, value]) => `${key}=${value}`),
    Created: timeText(task.createTime),
    Ended: timeText(task.endTime),
    Attempts: task.attempts.map(
      ({ agent, startTime, error }, index) =>
        `${index + 1} of ${task.maxAttempts} on ${agent} at ${timeText(startTime)}${error && `: ${error}`}`,
    ),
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
      task.parentTaskId && !ids.has(task.parentTaskId) && `(from ${task.parentTaskId}, which is not shown)`,
    ];
    const reasons = [...new Set([task.routingReason, task.error])].filter(Boolean);
    const rail = indent + (below.length > 0 ? "│  " : "   ");
    printLines(branch + heading.filter(Boolean).join("  "), ...reasons.map((reason) => rail + reason));
    for (const child of below) {
      const last = child === below.at(-1);
      printHop(child, indent + (last ? "└─ " : "├─ "), indent + (last ? "   " : "│  "));
    }
  }

  for (const root of children.get("") ?? []) printHop(root, "", "");
}
