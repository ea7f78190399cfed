import type { JSX } from "preact";
import { AuditService } from "../../../gen/caproute/v1/audit_pb.js";
import { type Column, List } from "../../ui/list.js";
import { Empty, Notice } from "../../ui/loaded.js";
import { Badge, Time } from "../../ui/marks.js";
import { WhyLink } from "../../ui/why-link.js";
import { type Finding, findingsIn } from "./drift-findings.js";

const OF_EACH_KIND = 25;

const COLUMNS: readonly Column<Finding>[] = [
  { title: "Finding", kind: "tight", cell: ({ kind, tone }) => <Badge tone={tone}>{kind}</Badge> },
  { title: "What", cell: ({ subject }) => subject },
  { title: "Details", cell: ({ details }) => details },
  { title: "Since", kind: "tight", cell: ({ since }) => <Time at={since} /> },
  { title: "Actions", kind: "actions", cell: ({ route }) => route && <WhyLink route={route} /> },
];

export function Drift(): JSX.Element {
  return (
    <List
      label="Drift"
      title="Where the fleet and the work have drifted apart"
      lead={`The gravest first. A page holds up to ${OF_EACH_KIND} of each kind.`}
      method={AuditService.method.getDrift}
      request={{ pageSize: OF_EACH_KIND }}
      columns={COLUMNS}
      rowsOf={findingsIn}
      keyOf={({ kind, key }) => `${kind} ${key}`}
      above={(_, page) =>
        page?.truncated && (
          <Notice tone="warn">
            There is more work, or there are more changes, than one report looks at. It may miss some drift.
          </Notice>
        )
      }
      empty={
        <Empty title="No drift was found">Lost routes, ejections, failing schedules and the like appear here.</Empty>
      }
    />
  );
}
