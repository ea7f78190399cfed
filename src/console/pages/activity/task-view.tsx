import type { JSX } from "preact";
import { type Attempt, type Task, TaskState } from "../../../gen/caproute/v1/task_pb.js";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { LIVE, useQuery } from "../../data/use-query.js";
import { useWorkload } from "../../data/use-workload.js";
import { ConfirmButton } from "../../ui/dialog.js";
import { Loaded, Notice } from "../../ui/loaded.js";
import { Chips, Json, Time } from "../../ui/marks.js";
import { Card, Facts } from "../../ui/page.js";
import { type Column, Table } from "../../ui/table.js";
import { AgentName, isStuck, nameOf, TaskBadge, WhyLink } from "./task-marks.js";
import { TaskTree } from "./task-tree.js";

const ATTEMPT_COLUMNS: readonly Column<Attempt>[] = [
  { title: "Agent", cell: ({ agent }) => <AgentName name={agent} /> },
  { title: "Result", cell: ({ error, endTime }) => error || (endTime ? "succeeded" : "running") },
  { title: "Lease", cell: ({ leaseId }) => <code>{leaseId}</code> },
  { title: "Started", kind: "tight", cell: ({ startTime }) => <Time at={startTime} /> },
  { title: "Ended", kind: "tight", cell: ({ endTime }) => <Time at={endTime} /> },
];

export function TaskView({ taskId }: { taskId: string }): JSX.Element {
  const { api } = useSession();
  const query = useQuery((call) => api.tasks.getTask({ taskId }, call), [taskId], LIVE);
  return (
    <Loaded query={query}>
      {({ task }) =>
        task && (
          <>
            <Summary task={task} onChange={query.reload} />
            {isStuck(task) && <Remedies task={task} />}
            <TaskTree task={task} />
            {task.attempts.length > 0 && (
              <Card title="Attempts" flush>
                <Table
                  label="Attempts"
                  rows={task.attempts}
                  keyOf={({ leaseId }) => leaseId}
                  columns={ATTEMPT_COLUMNS}
                  empty={null}
                />
              </Card>
            )}
            <Payloads task={task} />
          </>
        )
      }
    </Loaded>
  );
}

/** A task outlives its workload, of which only the id is then left. */
function WorkloadName({ id }: { id: string }): JSX.Element {
  const { workload } = useWorkload(id);
  return workload ? (
    <a href={hrefOf(["workloads"], { q: workload.requirement })}>{workload.name}</a>
  ) : (
    <code>{id}</code>
  );
}

function Summary({ task, onChange }: { task: Task; onChange(): void }): JSX.Element {
  const { api, isAdmin, mayDispatch, principal } = useSession();
  const { taskId, route, error, routingReason, selectedAgent, matchedCapabilities } = task;
  const mayCancel = !task.endTime && (isAdmin || (mayDispatch && task.owner === principal));
  const labels = Object.entries(task.labels).map(([key, value]) => `${key}=${value}`);
  const actions = (
    <>
      <TaskBadge task={task} />
      <WhyLink route={route} taskId={taskId} />
      {mayCancel && (
        <ConfirmButton
          label="Cancel task"
          subject={nameOf(route)}
          write={() => api.tasks.cancelTask({ taskId }).then(onChange)}
        >
          <p>It ends for good, with all that was delegated from it, and its agents are told to stop.</p>
        </ConfirmButton>
      )}
    </>
  );
  return (
    <Card title={nameOf(route)} lead={<code>{taskId}</code>} actions={actions}>
      {error && <Notice tone={task.state === TaskState.CANCELLED ? "plain" : "bad"}>{error}</Notice>}
      {!error.includes(routingReason) && <Notice tone={isStuck(task) ? "warn" : "plain"}>{routingReason}</Notice>}
      <Facts
        facts={{
          Agent: selectedAgent && <AgentName name={selectedAgent} />,
          Matched: matchedCapabilities.length > 0 && <Chips items={[...new Set(matchedCapabilities)]} />,
          Workload: task.workloadId && <WorkloadName id={task.workloadId} />,
          Workflow: task.workflow,
          Principal: route?.principal,
          "Dispatched by": task.owner,
          "Delegated through": route?.chain.map(({ group }) => group).join(" → "),
          "Pinned to": route?.agent,
          Executor: route?.executor,
          Priority: task.priority,
          Attempts: `${task.attempts.length} of ${task.maxAttempts}`,
          Created: <Time at={task.createTime} />,
          Ended: task.endTime && <Time at={task.endTime} />,
          Labels: labels.length > 0 && <Chips items={labels} />,
        }}
      />
    </Card>
  );
}

function Remedies({ task: { taskId } }: { task: Task }): JSX.Element {
  const { api } = useSession();
  const query = useQuery((call) => api.routing.explain({ taskId, pageSize: 1 }, call), [taskId], LIVE);
  return (
    <Card title="What would fix it">
      <Loaded query={query}>
        {({ suggestions }) =>
          suggestions.length === 0 ? (
            <p class="muted">There is nothing to suggest. “Why?” shows how each agent stands now.</p>
          ) : (
            <ul class="activity-remedies" aria-label="Suggestions">
              {suggestions.map(({ message }) => (
                <li key={message}>{message}</li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}

function Payloads({ task: { input, output } }: { task: Task }): JSX.Element {
  if (!input && !output) return <p class="muted">Your role does not see a task's input and output.</p>;
  return (
    <div class="columns wide">
      {Object.entries({ Input: input, Output: output }).map(
        ([title, value]) =>
          value && (
            <Card key={title} title={title}>
              <Json value={value} />
            </Card>
          ),
      )}
    </div>
  );
}
