import type { JSX } from "preact";
import { LeaseState, Result, RoutingService } from "../../../gen/caproute/v1/routing_pb.js";
import { TaskService, TaskState } from "../../../gen/caproute/v1/task_pb.js";
import { hrefOf } from "../../data/place.js";
import { useRead } from "../../data/use-read.js";
import { List } from "../../ui/list.js";
import { Empty, Loaded } from "../../ui/loaded.js";
import { Time } from "../../ui/marks.js";
import { Card, Facts } from "../../ui/page.js";
import { AgentName, WorkName } from "../activity/task-marks.js";
import { countText } from "../overview/history.js";

const RECENT = 100;

/** Counts leases, so that a failed attempt shows even if its task then succeeded elsewhere. */
export function Results({ name }: { name: string }): JSX.Element {
  const read = useRead(RoutingService.method.listLeases, { agent: name, pageSize: RECENT });
  const all = <a href={hrefOf(["activity", "leases"], { agent: name, state: "any" })}>All leases</a>;
  return (
    <Card title="Recent results" actions={all}>
      <Loaded query={read}>
        {({ leases, nextPageToken }) => {
          if (leases.length === 0)
            return <p class="muted">No work is in the {nextPageToken && "latest part of the "}record.</p>;
          const ended = leases.filter(({ state }) => state !== LeaseState.ACTIVE);
          const countOf = (wanted: Result): number => ended.filter(({ result }) => result === wanted).length;
          return (
            <div class="stack">
              <Facts
                facts={{
                  Succeeded: countOf(Result.SUCCEEDED),
                  Failed: countOf(Result.FAILED),
                  "Ended with no result": countOf(Result.UNSPECIFIED),
                  Running: leases.length - ended.length,
                }}
              />
              <p class="muted">
                Of {nextPageToken ? "only its latest" : "its"} {countText(leases.length, "lease")}, one for each
                attempt. Oldest: <Time at={leases.at(-1)?.createTime} />
              </p>
            </div>
          );
        }}
      </Loaded>
    </Card>
  );
}

export function FailedTasks({ name }: { name: string }): JSX.Element {
  return (
    <List
      label="Failed tasks"
      title="Failed tasks"
      lead="Those whose last attempt was here, newest first."
      actions={<a href={hrefOf(["activity", "tasks"], { agent: name, state: "FAILED" })}>All failed tasks</a>}
      prefix="failed."
      method={TaskService.method.listTasks}
      request={{ agent: name, state: TaskState.FAILED, pageSize: 5 }}
      rowsOf={({ tasks }) => tasks}
      keyOf={({ taskId }) => taskId}
      empty={<Empty title="No failed task is in the record" />}
      columns={[
        { title: "Task", cell: ({ route, taskId }) => <WorkName route={route} taskId={taskId} /> },
        { title: "Instance", cell: ({ selectedAgent }) => <AgentName name={selectedAgent} /> },
        { title: "Error", cell: ({ error }) => (error.length > 200 ? `${error.slice(0, 200)}…` : error) },
        { title: "Ended", kind: "tight", cell: ({ endTime }) => <Time at={endTime} /> },
      ]}
    />
  );
}
