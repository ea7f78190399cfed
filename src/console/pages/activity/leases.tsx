import type { JSX } from "preact";
import { type Lease, LeaseState } from "../../../gen/caproute/v1/routing_pb.js";
import type { Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { LIVE } from "../../data/use-query.js";
import { ConfirmButton } from "../../ui/dialog.js";
import { SelectField, TextField } from "../../ui/field.js";
import { Empty, type Tone } from "../../ui/loaded.js";
import { Badge, Time, wordsOf } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { type Column, PagedTable } from "../../ui/table.js";
import { AgentName, WhyLink, WorkName } from "./task-marks.js";
import { choicesOf, chosen, TYPING, useFilters } from "./use-filters.js";

const STATES = [["", "live"], "any", ...choicesOf(LeaseState).filter((state) => state !== "active")] as const;

const TONES: Partial<Record<LeaseState, Tone>> = {
  [LeaseState.ACTIVE]: "info",
  [LeaseState.EXPIRED]: "warn",
  [LeaseState.REVOKED]: "bad",
};

const COLUMNS: readonly Column<Lease>[] = [
  {
    title: "Work",
    cell: ({ route, taskId }) => (
      <>
        <WorkName route={route} taskId={taskId} />
        <p class="muted">for {route?.principal}</p>
      </>
    ),
  },
  {
    title: "State",
    kind: "tight",
    cell: ({ state }) => <Badge tone={TONES[state]}>{wordsOf(LeaseState[state])}</Badge>,
  },
  {
    title: "Agent",
    cell: ({ selectedAgent, slot }) => (
      <>
        <AgentName name={selectedAgent} />
        <p class="muted">slot {slot}</p>
      </>
    ),
  },
  { title: "Reason", cell: (lease) => <span class="activity-brief">{lease.endReason || lease.routingReason}</span> },
  { title: "Granted", kind: "tight", cell: ({ createTime }) => <Time at={createTime} /> },
  { title: "Ends", kind: "tight", cell: ({ endTime, expireTime }) => <Time at={endTime ?? expireTime} /> },
];

export function Leases({ query }: Pick<Place, "query">): JSX.Element {
  const { api } = useSession();
  const { get, bind } = useFilters("leases", query);
  const state = chosen(LeaseState, get("state") || "active");
  const filter = { state, agent: get("agent"), principal: get("principal") };
  const pages = usePages((pageToken, call) => api.routing.listLeases({ ...filter, pageToken }, call), [filter], {
    ...LIVE,
    ...TYPING,
  });
  const actions: Column<Lease> = {
    title: "Actions",
    kind: "actions",
    cell: (lease) => <Actions lease={lease} onChange={pages.reload} />,
  };
  return (
    <>
      <div class="activity-filters">
        <SelectField label="State" options={STATES} {...bind("state")} />
        <TextField label="Agent" placeholder="Name or group" {...bind("agent")} />
        <TextField label="Principal" placeholder="user:name" {...bind("principal")} />
      </div>
      <Card flush>
        <PagedTable
          label="Leases"
          pages={pages}
          rowsOf={({ leases }) => leases}
          keyOf={({ leaseId }) => leaseId}
          columns={[...COLUMNS, actions]}
          empty={
            <Empty title={state === LeaseState.ACTIVE ? "No live leases" : "No lease matches"}>
              Choose another state to see more. The agent and the principal must be given in full.
            </Empty>
          }
        />
      </Card>
    </>
  );
}

function Actions({ lease, onChange }: { lease: Lease; onChange(): void }): JSX.Element {
  const { api, isAdmin, isReader, principal } = useSession();
  const { leaseId, selectedAgent } = lease;
  const mayRelease = lease.state === LeaseState.ACTIVE && (isAdmin || (!isReader && lease.owner === principal));
  return (
    <>
      <WhyLink route={lease.route} leaseId={leaseId} />
      {mayRelease && (
        <ConfirmButton
          label="Release"
          subject={`the lease on ${selectedAgent}`}
          write={() => api.routing.release({ leaseId }).then(onChange)}
        >
          <p>
            Its slot can go to other work at once, and the leases delegated from it are revoked.
            {lease.taskId && " Its task's attempt ends without a result."}
          </p>
        </ConfirmButton>
      )}
    </>
  );
}
