import type { JSX } from "preact";
import {
  type BrokenRoute,
  type DownCapability,
  Routability,
  type ThinWorkload,
  type UnusedPattern,
  type Work,
} from "../../../gen/caproute/v1/audit_pb.js";
import { useSession } from "../../data/session.js";
import { useQuery } from "../../data/use-query.js";
import { Empty, Loaded, Notice } from "../../ui/loaded.js";
import { Badge, Chips, Time, wordsOf } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { type Column, Table } from "../../ui/table.js";
import { ChangeDetails, ChangeName } from "./change.js";
import { AgentName, WhyLink, WorkName } from "./task-marks.js";

/** The report tries all recent work again, so it is asked for less often than a live list. */
const RECHECK = { everyMs: 30_000 };
const MOST_ENTRIES = 200;

const WORK: Column<{ work?: Work }> = {
  title: "Work",
  cell: ({ work }) => (
    <>
      <WorkName route={work?.route} taskId="" />
      <p class="muted">
        {work?.workloadName || (work?.triggerId && `Trigger ${work.triggerId}`) || `for ${work?.route?.principal}`}
      </p>
    </>
  ),
};

const WHY: Column<{ work?: Work }> = {
  title: "Actions",
  kind: "actions",
  cell: ({ work }) => <WhyLink route={work?.route} />,
};

const BROKEN: readonly Column<BrokenRoute>[] = [
  WORK,
  {
    title: "Now",
    kind: "tight",
    cell: ({ routability }) => (
      <Badge tone={routability === Routability.UNROUTABLE ? "bad" : "warn"}>{wordsOf(Routability[routability])}</Badge>
    ),
  },
  { title: "Reason", cell: ({ routingReason }) => routingReason },
  {
    title: "Broken by",
    cell: ({ cause }) =>
      cause?.change ? (
        <>
          {cause.actor} <ChangeName change={cause.change} /> <Time at={cause.createTime} />
          <ChangeDetails change={cause.change} />
        </>
      ) : (
        <span class="muted">A change that is no longer on record</span>
      ),
  },
  WHY,
];

const THIN: readonly Column<ThinWorkload>[] = [
  WORK,
  { title: "Taken by", cell: ({ group }) => (group ? <AgentName name={group} /> : <Badge tone="bad">nobody</Badge>) },
  WHY,
];

const DOWN: readonly Column<DownCapability>[] = [
  { title: "Tool", cell: ({ capability }) => <Chips items={[capability]} /> },
  { title: "Agent", cell: ({ agent }) => <AgentName name={agent} /> },
  { title: "Went down", kind: "tight", cell: ({ startTime }) => (startTime ? <Time at={startTime} /> : "unknown") },
];

const UNUSED: readonly Column<UnusedPattern>[] = [
  { title: "Pattern", cell: ({ pattern }) => <Chips items={[pattern]} /> },
  {
    title: "Declared by",
    cell: ({ groups }) => (
      <span class="row">
        {groups.map((group) => (
          <AgentName key={group} name={group} />
        ))}
      </span>
    ),
  },
];

interface FindingProps<Row> {
  readonly title: string;
  readonly lead: string;
  readonly rows: readonly Row[];
  readonly columns: readonly Column<Row>[];
}

function Finding<Row>({ title, lead, rows, columns }: FindingProps<Row>): JSX.Element {
  const keyOf = (row: Row): string => String(rows.indexOf(row));
  return (
    <Card title={title} lead={lead} flush>
      <Table label={title} rows={rows} columns={columns} keyOf={keyOf} empty={<Empty title="None" />} />
    </Card>
  );
}

export function Drift(): JSX.Element {
  const { api } = useSession();
  const query = useQuery((call) => api.audit.getDrift({ pageSize: MOST_ENTRIES }, call), [], RECHECK);
  return (
    <Loaded query={query}>
      {({ brokenRoutes, thinWorkloads, downCapabilities, unusedPatterns, truncated, nextPageToken }) => (
        <>
          {(truncated || nextPageToken) && (
            <Notice tone="warn">There is more than one report holds, so these lists are partial.</Notice>
          )}
          <Finding
            title="Lost routes"
            lead="Work that could be routed, and no longer can."
            rows={brokenRoutes}
            columns={BROKEN}
          />
          <Finding
            title="Tools that stay down"
            lead="Their agents report them as not working."
            rows={downCapabilities}
            columns={DOWN}
          />
          <div class="columns wide">
            <Finding
              title="Thin workloads"
              lead="One group can take them, or none."
              rows={thinWorkloads}
              columns={THIN}
            />
            <Finding
              title="Unused patterns"
              lead="They match no workload and no recent work."
              rows={unusedPatterns}
              columns={UNUSED}
            />
          </div>
        </>
      )}
    </Loaded>
  );
}
