import type { JSX } from "preact";
import { RoutingService, type Waiter } from "../../../gen/caproute/v1/routing_pb.js";
import { labelEntries } from "../../data/entries.js";
import { useSession } from "../../data/session.js";
import { type Column, type Filter, List } from "../../ui/list.js";
import { Empty } from "../../ui/loaded.js";
import { Chips, Time } from "../../ui/marks.js";
import { WhyLink } from "../../ui/why-link.js";
import { WorkName } from "./task-marks.js";

const FILTERS: readonly Filter[] = [
  { kind: "text", name: "capability", label: "Capability", placeholder: "job:reindex" },
  { kind: "text", name: "principal", label: "Principal", placeholder: "user:name" },
  { kind: "labels" },
  { kind: "text", name: "requestId", label: "Request id", more: true },
  { kind: "text", name: "waiterId", label: "Id", more: true },
  { kind: "time", more: true },
];

const COLUMNS: readonly Column<Waiter>[] = [
  {
    title: "Work",
    cell: ({ waiterId, route, taskId, labels }) => (
      <>
        <WorkName route={route} taskId={taskId} />
        <p class="muted">
          {taskId ? "task" : "lease call"} <code>{waiterId}</code> for {route?.principal}
        </p>
        <Chips items={labelEntries(labels)} most={3} />
      </>
    ),
  },
  { title: "Reason", cell: ({ routingReason }) => routingReason },
  { title: "Priority", kind: "tight", cell: ({ priority }) => priority },
  { title: "Queued", kind: "tight", cell: ({ createTime }) => <Time at={createTime} /> },
  { title: "Gives up", kind: "tight", cell: ({ expireTime }) => <Time at={expireTime} /> },
  { title: "Actions", kind: "actions", cell: (waiter) => <WhyLink {...waiter} /> },
];

export function Queue(): JSX.Element {
  const { isReader } = useSession();
  return (
    <List
      label="Queue"
      title="Waiting"
      lead="The longest wait first."
      method={RoutingService.method.listWaiters}
      filters={[...FILTERS, isReader && { kind: "text", name: "quotaName", label: "Kept by quota", more: true }]}
      columns={COLUMNS}
      rowsOf={({ waiters }) => waiters}
      keyOf={({ waiterId }) => waiterId}
      empty={<Empty title="Nothing is waiting">Work queues here when no agent can take it yet.</Empty>}
      noMatch="Names and ids must be given in full. What has left the queue is among the leases, tasks or refusals."
    />
  );
}
