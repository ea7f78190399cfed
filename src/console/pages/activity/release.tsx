import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Lease, LeaseState, RoutingService } from "../../../gen/caproute/v1/routing_pb.js";
import { TaskService } from "../../../gen/caproute/v1/task_pb.js";
import { useRead } from "../../data/use-read.js";
import { RowButton } from "../../ui/buttons.js";
import { Confirm } from "../../ui/form/confirm.js";
import { Notice } from "../../ui/loaded.js";
import { Facts } from "../../ui/page.js";

const MOST_NAMED = 10;

const workOf = ({ route }: Lease): string => route?.requiredCapabilities.join(", ") ?? "";

export function ReleaseButton({ lease }: { lease: Lease }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const subject = `the lease of ${workOf(lease)} on ${lease.selectedAgent}`;
  return (
    <>
      {lease.state === LeaseState.ACTIVE && (
        <RowButton label="Release" subject={subject} onClick={() => setOpen(true)} />
      )}
      {isOpen && <Release lease={lease} subject={subject} onClose={() => setOpen(false)} />}
    </>
  );
}

function Release({ lease, subject, onClose }: { lease: Lease; subject: string; onClose(): void }): JSX.Element {
  const { leaseId, taskId, route, owner } = lease;
  const { state } = useRead(RoutingService.method.getLease, { leaseId }, { uncached: true }).data?.lease ?? lease;
  const isLive = state === LeaseState.ACTIVE;
  return (
    <Confirm
      label="Release"
      subject={subject}
      method={RoutingService.method.release}
      request={{ leaseId }}
      obstacle={!isLive && "This lease has ended meanwhile."}
      onClose={onClose}
    >
      <Facts facts={{ Work: workOf(lease), For: route?.principal, Owner: owner !== route?.principal && owner }} />
      <p>
        Lease <code>{leaseId}</code>
        {isLive && " ends, and its slot can go to other work at once."}
      </p>
      {isLive && taskId && <TaskFate taskId={taskId} />}
      {isLive && <Delegated lease={lease} />}
    </Confirm>
  );
}

function TaskFate({ taskId }: { taskId: string }): JSX.Element {
  const task = useRead(TaskService.method.getTask, { taskId }, { uncached: true }).data?.task;
  if (!task) return <p>Its task's attempt is lost. If that is the last attempt, the task fails.</p>;
  const attempt = `attempt ${task.attempts.length} of ${task.maxAttempts}`;
  if (task.attempts.length < task.maxAttempts) return <p>Its task loses {attempt}, and is tried again.</p>;
  return <Notice tone="warn">Its task will fail, since this is {attempt}.</Notice>;
}

function Delegated({ lease: { leaseId, taskId } }: { lease: Lease }): JSX.Element {
  const request = { delegatedFrom: leaseId, state: LeaseState.ACTIVE, pageSize: MOST_NAMED };
  const { leases = [], nextPageToken } =
    useRead(RoutingService.method.listLeases, request, { uncached: true }).data ?? {};
  const rule = `Any work that was delegated from it is revoked or cancelled${taskId ? "" : ", unless it was handed off"}.`;
  if (leases.length === 0) return <p>{rule}</p>;
  return (
    <Notice tone="warn">
      {rule} This is running now:
      <ul>
        {leases.map((child) => (
          <li key={child.leaseId}>
            {workOf(child)} on {child.selectedAgent}
          </li>
        ))}
        {nextPageToken && <li>and there may be more</li>}
      </ul>
    </Notice>
  );
}
