import type { JSX } from "preact";
import { type Lease, LeaseState, RoutingService } from "../../../gen/caproute/v1/routing_pb.js";
import { labelEntries } from "../../data/entries.js";
import { useSession } from "../../data/session.js";
import { type Column, type Filter, List } from "../../ui/list.js";
import { Empty } from "../../ui/loaded.js";
import { Badge, Chips, Time, wordsOf } from "../../ui/marks.js";
import { LEASE_TONES } from "../../ui/tones.js";
import { WhyLink } from "../../ui/why-link.js";
import { ReleaseButton } from "./release.js";
import { AgentName, WorkName } from "./task-marks.js";

const FILTERS: readonly Filter[] = [
  { kind: "choice", name: "state", label: "State", initial: "ACTIVE" },
  { kind: "text", name: "agent", label: "Agent", placeholder: "Name or group" },
  { kind: "text", name: "principal", label: "Principal", placeholder: "user:name" },
  { kind: "labels" },
  { kind: "text", name: "capability", label: "Capability", placeholder: "job:reindex", more: true },
  { kind: "text", name: "leaseId", label: "Lease id", more: true },
  { kind: "text", name: "requestId", label: "Request id", more: true },
  { kind: "text", name: "owner", label: "Owner", placeholder: "Who made it", more: true },
  { kind: "time", more: true },
];

const COLUMNS: readonly Column<Lease>[] = [
  {
    title: "Work",
    cell: ({ route, taskId, leaseId, labels }) => (
      <>
        <WorkName route={route} taskId={taskId} />
        <p class="muted">for {route?.principal}</p>
        <p class="muted code">{leaseId}</p>
        <Chips items={labelEntries(labels)} most={3} />
      </>
    ),
  },
  {
    title: "State",
    kind: "tight",
    cell: ({ state }) => <Badge tone={LEASE_TONES[state]}>{wordsOf(LeaseState[state])}</Badge>,
  },
  {
    title: "Agent",
    cell: ({ selectedAgent, slot, endReason, routingReason }) => (
      <>
        <AgentName name={selectedAgent} /> <span class="muted">slot {slot}</span>
        <p class="muted">{endReason || routingReason}</p>
      </>
    ),
  },
  { title: "Granted", kind: "tight", cell: ({ createTime }) => <Time at={createTime} /> },
  { title: "Ends", kind: "tight", cell: ({ endTime, expireTime }) => <Time at={endTime ?? expireTime} /> },
  { title: "Actions", kind: "actions", cell: (lease) => <Actions lease={lease} /> },
];

export function Leases(): JSX.Element {
  return (
    <List
      label="Leases"
      method={RoutingService.method.listLeases}
      filters={FILTERS}
      rowsOf={({ leases }) => leases}
      keyOf={({ leaseId }) => leaseId}
      columns={COLUMNS}
      empty={
        <Empty title="No leases">A lease appears here when an agent is given work. Choose a state to see others.</Empty>
      }
      noMatch="Names and ids must be given in full. A lease that has ended shows only under its state, or under any."
    />
  );
}

function Actions({ lease }: { lease: Lease }): JSX.Element {
  const { isAdmin, isReader, principal } = useSession();
  return (
    <>
      <WhyLink {...lease} />
      {(isAdmin || (!isReader && lease.owner === principal)) && <ReleaseButton lease={lease} />}
    </>
  );
}
