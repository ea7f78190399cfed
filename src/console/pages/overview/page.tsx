import type { JSX } from "preact";
import { AuditService, type GetOverviewResponse } from "../../../gen/caproute/v1/audit_pb.js";
import type { Place } from "../../data/place.js";
import { useRead } from "../../data/use-read.js";
import { Loaded } from "../../ui/loaded.js";
import { Page } from "../../ui/page.js";
import { Windows, windowIn } from "../../ui/windows.js";
import { Charts } from "./charts.js";
import { GRANTED, totalOf } from "./history.js";
import { Start } from "./start.js";
import { Tiles, Verdict } from "./summary.js";
import { Troubles } from "./troubles.js";
import "./overview.css";

function Body({ overview }: { overview: GetOverviewResponse }): JSX.Element {
  const { agentCount, waiterCount, pendingApprovalCount, pendingConnectionCount, intervals } = overview;
  const hadWork = intervals.some((it) => it.grantedCount + it.busyCount + it.unroutableCount + it.taskCount > 0);
  const isBlank = !hadWork && agentCount + waiterCount + pendingApprovalCount + pendingConnectionCount === 0;
  return (
    <>
      {!isBlank && <Verdict overview={overview} />}
      {(agentCount === 0 || totalOf(GRANTED, intervals) === 0) && <Start hasAgents={agentCount > 0} />}
      {!isBlank && (
        <>
          <Tiles overview={overview} />
          <Charts overview={overview} />
          <Troubles overview={overview} />
        </>
      )}
    </>
  );
}

export function OverviewPage({ query }: Place): JSX.Element {
  const overview = useRead(AuditService.method.getOverview, { window: windowIn(query) });
  return (
    <Page title="Overview" lead="How work is going, and what needs you." actions={<Windows />}>
      <Loaded query={overview}>{(data) => <Body overview={data} />}</Loaded>
    </Page>
  );
}
