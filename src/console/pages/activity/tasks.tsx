import type { JSX } from "preact";
import { type Task, TaskState } from "../../../gen/caproute/v1/task_pb.js";
import { hrefOf, type Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { LIVE } from "../../data/use-query.js";
import { SelectField, TextField } from "../../ui/field.js";
import { Empty } from "../../ui/loaded.js";
import { Time } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { type Column, PagedTable } from "../../ui/table.js";
import { AgentName, isStuck, reasonOf, TaskBadge, WhyLink, WorkName } from "./task-marks.js";
import { choicesOf, chosen, TYPING, useFilters } from "./use-filters.js";

const COLUMNS: readonly Column<Task>[] = [
  {
    title: "Task",
    cell: ({ route, taskId, parentTaskId, workflow }) => (
      <>
        <WorkName route={route} taskId={taskId} />
        <p class="muted">
          {parentTaskId && "delegated, "}for {route?.principal}
          {workflow && `, in workflow ${workflow}`}
        </p>
      </>
    ),
  },
  { title: "State", kind: "tight", cell: (task) => <TaskBadge task={task} /> },
  { title: "Agent", cell: ({ selectedAgent }) => selectedAgent && <AgentName name={selectedAgent} /> },
  { title: "Reason", cell: (task) => <span class="activity-brief">{reasonOf(task)}</span> },
  { title: "Created", kind: "tight", cell: ({ createTime }) => <Time at={createTime} /> },
  {
    title: "Actions",
    kind: "actions",
    cell: (task) => isStuck(task) && <WhyLink route={task.route} taskId={task.taskId} />,
  },
];

export function Tasks({ query }: Pick<Place, "query">): JSX.Element {
  const { api, mayDispatch } = useSession();
  const { get, bind } = useFilters("tasks", query);
  const filter = { state: chosen(TaskState, get("state")), agent: get("agent"), capability: get("capability") };
  const pages = usePages((pageToken, call) => api.tasks.listTasks({ ...filter, pageToken }, call), [filter], {
    ...LIVE,
    ...TYPING,
  });
  const empty = Object.values(filter).some(Boolean) ? (
    <Empty title="No task matches">The agent and the capability must be given in full.</Empty>
  ) : (
    <Empty title="No tasks yet">
      {mayDispatch ? <a href={hrefOf(["new-task"])}>Start a task</a> : "Tasks appear here as they are dispatched."}
    </Empty>
  );
  return (
    <>
      <div class="activity-filters">
        <SelectField label="State" options={[["", "any"], ...choicesOf(TaskState)]} {...bind("state")} />
        <TextField label="Agent" placeholder="Name or group" {...bind("agent")} />
        <TextField label="Capability" placeholder="job:reindex" {...bind("capability")} />
      </div>
      <Card flush>
        <PagedTable
          label="Tasks"
          pages={pages}
          rowsOf={({ tasks }) => tasks}
          keyOf={({ taskId }) => taskId}
          columns={COLUMNS}
          empty={empty}
        />
      </Card>
    </>
  );
}
