import type { JSX } from "preact";
import { AuditService, type GetOverviewResponse } from "../../../gen/caproute/v1/audit_pb.js";
import { hrefOf, type Place } from "../../data/place.js";
import { useRead } from "../../data/use-read.js";
import { Loaded } from "../../ui/loaded.js";
import { Page } from "../../ui/page.js";
import { Charts } from "./charts.js";
import { GRANTED, totalOf } from "./history.js";
import { Start } from "./start.js";
import { Tiles, Verdict } from "./summary.js";
import { Troubles } from "./troubles.js";
import "./overview.css";

const WINDOWS = new Map([
  ["5m", 300n],
  ["1h", 3_600n],
  ["6h", 21_600n],
  ["24h", 86_400n],
  ["7d", 604_800n],
]);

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
  const asked = query.get("window") ?? "";
  const chosen = WINDOWS.has(asked) ? asked : "1h";
  const overview = useRead(AuditService.method.getOverview, { window: { seconds: WINDOWS.get(chosen) } });
  return (
    <Page
      title="Overview"
      lead="How work is going, and what needs you."
      actions={
        <nav class="overview-windows" aria-label="Window">
          {[...WINDOWS.keys()].map((window) => (
            <a key={window} href={hrefOf(["overview"], { window })} aria-current={window === chosen || undefined}>
              {window}
            </a>
          ))}
        </nav>
      }
    >
      <Loaded query={overview}>{(data) => <Body overview={data} />}</Loaded>
    </Page>
  );
}
