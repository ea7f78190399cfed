import type { JsonObject } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import { RoutingService } from "../../../gen/caproute/v1/routing_pb.js";
import { type Task, TaskService, TaskState } from "../../../gen/caproute/v1/task_pb.js";
import { go, hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { useRead } from "../../data/use-read.js";
import { useWorkload } from "../../data/use-workload.js";
import { Loaded, Notice } from "../../ui/loaded.js";
import { Chips, Json, Time } from "../../ui/marks.js";
import { Card, Facts } from "../../ui/page.js";
import { WhyLink } from "../../ui/why-link.js";
import { CancelButton, labelsOf, RetryButton, taskHref } from "./task-actions.js";
import { TaskEvents } from "./task-events.js";
import { AgentName, isStuck, nameOf, TaskBadge } from "./task-marks.js";
import { TaskTimeline } from "./task-timeline.js";
import "./tasks.css";

export function TaskView({ taskId }: { taskId: string }): JSX.Element {
  const { mayDispatch } = useSession();
  const read = useRead(TaskService.method.getTask, { taskId, withCheckpoint: true });
  return (
    <Loaded query={read}>
      {({ task, checkpoint }) =>
        task && (
          <>
            <Summary task={task} />
            {isStuck(task) && !task.hidden && <Obstacle task={task} />}
            <TaskTimeline task={task} />
            {!mayDispatch && <p class="muted">Your role does not see a task's input and output.</p>}
            {mayDispatch && task.attempts.length > 0 && <TaskEvents task={task} />}
            <Payloads payloads={{ Input: task.input, Output: task.output, "Last checkpoint": checkpoint }} />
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

function Summary({ task }: { task: Task }): JSX.Element {
  const { taskId, route, error, routingReason, selectedAgent, matchedCapabilities, hidden, retryOfTaskId } = task;
  const { isReader } = useSession();
  const labels = labelsOf(task);
  const triggerId = task.labels.trigger;
  const [, traceId] = task.traceparent.split("-");
  const actions = (
    <>
      <TaskBadge task={task} />
      {!hidden && <WhyLink route={route} taskId={taskId} />}
      <CancelButton task={task} />
      <RetryButton task={task} onMade={(retry) => go(["activity", "tasks", retry.taskId])} />
    </>
  );
  return (
    <Card title={nameOf(route)} lead={<code>{taskId}</code>} actions={actions}>
      {hidden && <Notice tone="plain">It involves a group that is hidden from you, so only its state is shown.</Notice>}
      {error && <Notice tone={task.state === TaskState.CANCELLED ? "plain" : "bad"}>{error}</Notice>}
      {task.state !== TaskState.QUEUED && !error.includes(routingReason) && (
        <Notice tone="plain">{routingReason}</Notice>
      )}
      <Facts
        facts={{
          Agent: selectedAgent && <AgentName name={selectedAgent} />,
          Matched: matchedCapabilities.length > 0 && <Chips items={[...new Set(matchedCapabilities)]} />,
          Workload: task.workloadId && <WorkloadName id={task.workloadId} />,
          Workflow: task.workflow,
          Trigger: isReader && triggerId && <a href={hrefOf(["search"], { q: triggerId })}>{triggerId}</a>,
          Principal: route?.principal,
          "Dispatched by": task.owner,
          "Delegated through": route?.chain.map(({ group }) => group).join(" → "),
          "Retry of": retryOfTaskId && <a href={taskHref(retryOfTaskId)}>{retryOfTaskId}</a>,
          "Pinned to": route?.agent,
          Executor: route?.executor,
          Priority: !hidden && task.priority,
          Attempts: !hidden && `${task.attempts.length} of ${task.maxAttempts}`,
          Created: <Time at={task.createTime} />,
          "Next attempt": task.readyTime && <Time at={task.readyTime} />,
          Ended: task.endTime && <Time at={task.endTime} />,
          "Trace id": traceId && <code>{traceId}</code>,
          Labels: labels.length > 0 && <Chips items={labels} />,
        }}
      />
    </Card>
  );
}

function Obstacle({ task: { taskId, state, routingReason, readyTime } }: { task: Task }): JSX.Element {
  const isQueued = state === TaskState.QUEUED;
  // A task that waits for its time needs no fix.
  const read = useRead(RoutingService.method.explain, readyTime ? undefined : { taskId, pageSize: 1 });
  return (
    <Card title={isQueued ? "Why it waits" : "What would fix it"}>
      {isQueued && <Notice tone="warn">{routingReason}</Notice>}
      {!readyTime && (
        <Loaded query={read}>
          {({ suggestions }) =>
            suggestions.length === 0 ? (
              <p class="muted">There is nothing to suggest. “Why?” shows how each agent stands now.</p>
            ) : (
              <ul class="effects" aria-label="Suggestions">
                {suggestions.map(({ message }) => (
                  <li key={message}>{message}</li>
                ))}
              </ul>
            )
          }
        </Loaded>
      )}
    </Card>
  );
}

function Payloads({ payloads }: { payloads: Readonly<Record<string, JsonObject | undefined>> }): JSX.Element {
  return (
    <div class="columns wide">
      {Object.entries(payloads).map(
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
