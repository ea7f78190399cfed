import type { JSX } from "preact";
import { type Decision, DecisionKind } from "../../../gen/caproute/v1/audit_pb.js";
import { Outcome } from "../../../gen/caproute/v1/routing_pb.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { LIVE } from "../../data/use-query.js";
import { SelectField, TextField } from "../../ui/field.js";
import { Empty, type Tone } from "../../ui/loaded.js";
import { Badge, Time, wordsOf } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { type Column, PagedTable } from "../../ui/table.js";
import { ChangeDetails, ChangeName } from "./change.js";
import { WhyLink, WorkName } from "./task-marks.js";
import { choicesOf, chosen, type Filters, TYPING } from "./use-filters.js";

const TONES: Partial<Record<Outcome, Tone>> = {
  [Outcome.GRANTED]: "good",
  [Outcome.BUSY]: "warn",
  [Outcome.UNROUTABLE]: "bad",
};

const COLUMNS: readonly Column<Decision>[] = [
  {
    title: "What",
    cell: ({ change, route, taskId, selectedAgent }) =>
      change ? (
        <ChangeName change={change} />
      ) : (
        <>
          <WorkName route={route} taskId={taskId} />
          <p class="muted">
            for {route?.principal}
            {selectedAgent && ` on ${selectedAgent}`}
          </p>
        </>
      ),
  },
  {
    title: "Outcome",
    kind: "tight",
    cell: ({ change, outcome, count }) => (
      <Badge tone={TONES[outcome]}>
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
  {
    title: "Actions",
    kind: "actions",
    cell: ({ route, taskId, leaseId }) =>
      route && <WhyLink route={route} leaseId={leaseId} taskId={leaseId ? "" : taskId} />,
  },
];

export function DecisionRecord({ filters: { get, bind } }: { filters: Filters }): JSX.Element {
  const { api } = useSession();
  const filter = {
    kind: chosen(DecisionKind, get("show")),
    outcome: chosen(Outcome, get("show")),
    agent: get("agent"),
    capability: get("capability"),
    principal: get("principal"),
  };
  const pages = usePages((pageToken, call) => api.audit.listDecisions({ ...filter, pageToken }, call), [filter], {
    ...LIVE,
    ...TYPING,
  });
  const empty = (
    <Empty title={pages.previous ? "No older entry matches" : "No entry matches"}>
      Grants, refusals and changes are recorded here. Names must be given in full.
    </Empty>
  );
  return (
    <>
      <div class="activity-filters">
        <SelectField
          label="Show"
          options={[["", "everything"], ...choicesOf(Outcome), ["refusal", "all refusals"], ["change", "changes"]]}
          {...bind("show")}
        />
        <TextField label="Agent" placeholder="Name or group" {...bind("agent")} />
        <TextField label="Capability" placeholder="job:reindex" {...bind("capability")} />
        <TextField label="Principal" placeholder="user:name" {...bind("principal")} />
      </div>
      <Card flush>
        <PagedTable
          label="Decisions"
          pages={pages}
          rowsOf={({ decisions }) => decisions}
          keyOf={({ decisionId }) => decisionId}
          columns={COLUMNS}
          empty={empty}
        />
      </Card>
    </>
  );
}
