import type { JSX } from "preact";
import type { Waiter } from "../../../gen/caproute/v1/routing_pb.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { LIVE } from "../../data/use-query.js";
import { Empty } from "../../ui/loaded.js";
import { Time } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { type Column, PagedTable } from "../../ui/table.js";
import { WhyLink, WorkName } from "./task-marks.js";

const COLUMNS: readonly Column<Waiter>[] = [
  {
    title: "Work",
    cell: ({ route, taskId }) => (
      <>
        <WorkName route={route} taskId={taskId} />
        <p class="muted">
          {taskId ? "task" : "lease call"} for {route?.principal}
        </p>
      </>
    ),
  },
  { title: "Reason", cell: ({ routingReason }) => routingReason },
  { title: "Priority", kind: "tight", cell: ({ priority }) => priority },
  { title: "Queued", kind: "tight", cell: ({ createTime }) => <Time at={createTime} /> },
  { title: "Gives up", kind: "tight", cell: ({ expireTime }) => <Time at={expireTime} /> },
  { title: "Actions", kind: "actions", cell: ({ route, taskId }) => <WhyLink route={route} taskId={taskId} /> },
];

export function Queue(): JSX.Element {
  const { api } = useSession();
  const pages = usePages((pageToken, call) => api.routing.listWaiters({ pageToken }, call), [], LIVE);
  const total = pages.data?.totalSize;
  return (
    <Card title={total ? `${total.toLocaleString("en")} waiting` : "Waiting"} lead="The longest wait first." flush>
      <PagedTable
        label="Queue"
        pages={pages}
        rowsOf={({ waiters }) => waiters}
        keyOf={({ waiterId }) => waiterId}
        columns={COLUMNS}
        empty={<Empty title="Nothing is waiting">Work queues here when no agent can take it yet.</Empty>}
      />
    </Card>
  );
}
