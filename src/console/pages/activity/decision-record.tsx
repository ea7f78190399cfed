import type { JSX } from "preact";
import { AuditService, type Decision } from "../../../gen/caproute/v1/audit_pb.js";
import { Outcome } from "../../../gen/caproute/v1/routing_pb.js";
import { labelEntries } from "../../data/entries.js";
import { type Column, type Filter, List } from "../../ui/list.js";
import { Empty } from "../../ui/loaded.js";
import { Badge, Chips, Time, wordsOf } from "../../ui/marks.js";
import { OUTCOME_TONES } from "../../ui/tones.js";
import { WhyLink } from "../../ui/why-link.js";
import { ChangeDetails, ChangeName } from "./change.js";
import { WorkName } from "./task-marks.js";

const FILTERS: readonly Filter[] = [
  { kind: "choice", name: "kind", label: "Kind" },
  { kind: "choice", name: "outcome", label: "Outcome" },
  { kind: "text", name: "agent", label: "Agent", placeholder: "Name or group" },
  { kind: "text", name: "capability", label: "Capability", placeholder: "job:reindex" },
  { kind: "time", more: true },
  { kind: "text", name: "principal", label: "Principal", placeholder: "user:name", more: true },
  { kind: "labels", more: true },
  { kind: "text", name: "traceId", label: "Trace id", more: true },
  { kind: "text", name: "decisionId", label: "Id", more: true },
  { kind: "text", name: "changeKind", label: "Kind changed", placeholder: "rule", more: true },
  { kind: "text", name: "changeName", label: "Name changed", more: true },
];

const COLUMNS: readonly Column<Decision>[] = [
  {
    title: "What",
    cell: ({ decisionId, change, route, taskId, selectedAgent, labels }) => (
      <>
        {change ? <ChangeName change={change} /> : <WorkName route={route} taskId={taskId} />}
        <p class="muted">
          <code>{decisionId}</code>
          {route && ` for ${route.principal}`}
          {selectedAgent && ` on ${selectedAgent}`}
        </p>
        <Chips items={labelEntries(labels)} most={3} />
      </>
    ),
  },
  {
    title: "Outcome",
    kind: "tight",
    cell: ({ change, outcome, count }) => (
      <Badge tone={OUTCOME_TONES[outcome]}>
        {change ? "change" : wordsOf(Outcome[outcome])}
        {count > 1 && ` × ${count.toLocaleString("en")}`}
      </Badge>
    ),
  },
  {
    title: "Details",
    cell: ({ change, routingReason }) => (change ? <ChangeDetails change={change} /> : routingReason),
  },
  { title: "By", cell: ({ actor }) => actor },
  { title: "When", kind: "tight", cell: ({ createTime }) => <Time at={createTime} /> },
  { title: "Actions", kind: "actions", cell: (decision) => decision.route && <WhyLink {...decision} /> },
];

export function DecisionRecord(): JSX.Element {
  return (
    <List
      label="Decisions"
      method={AuditService.method.listDecisions}
      filters={FILTERS}
      columns={COLUMNS}
      rowsOf={({ decisions }) => decisions}
      keyOf={({ decisionId }) => decisionId}
      empty={<Empty title="The record is empty">Grants, refusals and changes are recorded here.</Empty>}
      noMatch="Names and ids must be given in full."
    />
  );
}
