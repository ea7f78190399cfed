import type { JSX } from "preact";
import { type Task, TaskService } from "../../../gen/caproute/v1/task_pb.js";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { type Column, type Filter, List } from "../../ui/list.js";
import { Empty } from "../../ui/loaded.js";
import { Chips, Time } from "../../ui/marks.js";
import { WhyLink } from "../../ui/why-link.js";
import { RetryAll } from "./retry-all.js";
import { labelsOf, RetryButton } from "./task-actions.js";
import { AgentName, isStuck, reasonOf, TaskBadge, WorkName } from "./task-marks.js";
import "./tasks.css";

const FILTERS: readonly Filter[] = [
  { kind: "choice", name: "state", label: "State" },
  { kind: "text", name: "agent", label: "Agent", placeholder: "Name or group" },
  { kind: "text", name: "capability", label: "Capability", placeholder: "job:reindex" },
  { kind: "text", name: "principal", label: "Principal", more: true },
  { kind: "labels", more: true },
  { kind: "text", name: "requestId", label: "Request id", more: true },
  { kind: "text", name: "rootTaskId", label: "Root task", placeholder: "Its id", more: true },
  { kind: "time", more: true },
];

function Name({ task }: { task: Task }): JSX.Element {
  const { route, taskId, parentTaskId, workflow } = task;
  return (
    <>
      <WorkName route={route} taskId={taskId} />
      <p class="muted">
        {parentTaskId && "delegated, "}for {route?.principal}
        {workflow && `, in workflow ${workflow}`}
      </p>
      <p class="muted task-id">{taskId}</p>
      <Chips items={labelsOf(task)} most={3} />
    </>
  );
}

const COLUMNS: readonly Column<Task>[] = [
  { title: "Task", cell: (task) => <Name task={task} /> },
  { title: "State", kind: "tight", cell: (task) => <TaskBadge task={task} /> },
  { title: "Agent", cell: ({ selectedAgent }) => selectedAgent && <AgentName name={selectedAgent} /> },
  { title: "Reason", cell: (task) => <span class="task-brief">{reasonOf(task)}</span> },
  { title: "Created", kind: "tight", cell: ({ createTime }) => <Time at={createTime} /> },
  {
    title: "Actions",
    kind: "actions",
    cell: (task) => (
      <>
        {isStuck(task) && !task.hidden && <WhyLink route={task.route} taskId={task.taskId} />}
        <RetryButton task={task} />
      </>
    ),
  },
];

export function Tasks(): JSX.Element {
  const { mayDispatch } = useSession();
  return (
    <List
      label="Tasks"
      method={TaskService.method.listTasks}
      filters={FILTERS}
      rowsOf={({ tasks }) => tasks}
      keyOf={({ taskId }) => taskId}
      columns={COLUMNS}
      above={(request) => mayDispatch && <RetryAll filter={request} />}
      noMatch="Names and ids must be given in full."
      empty={
        <Empty title="No tasks yet">
          {mayDispatch ? <a href={hrefOf(["new-task"])}>Start a task</a> : "Tasks appear here as they are dispatched."}
        </Empty>
      }
    />
  );
}
