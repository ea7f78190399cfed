import type { JSX } from "preact";
import type { Task } from "../../../gen/caproute/v1/task_pb.js";
import { useSession } from "../../data/session.js";
import { LIVE, useQuery } from "../../data/use-query.js";
import { Loaded, Notice } from "../../ui/loaded.js";
import { Badge } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { AgentName, isStuck, nameOf, reasonOf, TaskBadge, WhyLink, WorkName } from "./task-marks.js";

const MOST_TASKS = 1_000;

type Branches = ReadonlyMap<string, readonly Task[]>;

/** Tasks by parent, oldest first. One whose parent is not among them (hidden, or pruned) is a root, under "". */
function branchesOf(newestFirst: readonly Task[]): Branches {
  const ids = new Set(newestFirst.map(({ taskId }) => taskId));
  const branches = new Map<string, Task[]>();
  for (const task of newestFirst.toReversed()) {
    const parent = ids.has(task.parentTaskId) ? task.parentTaskId : "";
    branches.set(parent, [...(branches.get(parent) ?? []), task]);
  }
  return branches;
}

/** The whole delegation tree that a task belongs to. */
export function TaskTree({ task: { taskId, rootTaskId, state } }: { task: Task }): JSX.Element {
  const { api } = useSession();
  const query = useQuery(
    (call) => api.tasks.listTasks({ rootTaskId, pageSize: MOST_TASKS }, call),
    [rootTaskId, state],
    LIVE,
  );
  return (
    <Card title="Delegation tree">
      <Loaded query={query}>
        {({ tasks, nextPageToken }) =>
          tasks.length === 1 && rootTaskId === taskId ? (
            <p class="muted">No task has been delegated from this one.</p>
          ) : (
            <>
              {nextPageToken && <Notice>Only the newest {tasks.length.toLocaleString("en")} tasks are shown.</Notice>}
              <Branch branches={branchesOf(tasks)} parent="" current={taskId} />
            </>
          )
        }
      </Loaded>
    </Card>
  );
}

function Branch({ branches, parent, current }: { branches: Branches; parent: string; current: string }): JSX.Element {
  return (
    <ul class="activity-tree" aria-label={parent ? undefined : "Delegation tree"}>
      {branches.get(parent)?.map((task) => (
        <li key={task.taskId}>
          <Hop task={task} isCurrent={task.taskId === current} />
          {branches.has(task.taskId) && <Branch branches={branches} parent={task.taskId} current={current} />}
        </li>
      ))}
    </ul>
  );
}

function Hop({ task, isCurrent }: { task: Task; isCurrent: boolean }): JSX.Element {
  const { route, taskId, selectedAgent } = task;
  return (
    <div class="activity-hop" aria-current={isCurrent}>
      <div class="row">
        {isCurrent ? <strong>{nameOf(route)}</strong> : <WorkName route={route} taskId={taskId} />}
        {selectedAgent && (
          <span>
            <span class="muted">on</span> <AgentName name={selectedAgent} />
          </span>
        )}
        <TaskBadge task={task} />
        {task.detached && <Badge>handed off</Badge>}
        {isStuck(task) && <WhyLink route={route} taskId={taskId} />}
      </div>
      <p class="muted activity-brief">{reasonOf(task)}</p>
    </div>
  );
}
