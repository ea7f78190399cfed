import type { JSX } from "preact";
import { AuditService, type GetOverviewResponse } from "../../../gen/caproute/v1/audit_pb.js";
import type { Place } from "../../data/place.js";
import { useRead } from "../../data/use-read.js";
import { Chart, clockFor, Swatch } from "../../ui/chart.js";
import { Loaded, Notice } from "../../ui/loaded.js";
import { Windows, windowIn } from "../../ui/windows.js";
import { lengthText, millisOf, startOf } from "../overview/history.js";
import { DecisionRecord } from "./decision-record.js";

const OUTCOMES = [
  { outcome: "granted", fill: "solid", colour: "accent" },
  { outcome: "busy", fill: "hollow", colour: "warn" },
  { outcome: "unroutable", fill: "striped", colour: "bad" },
] as const;

function Counts({ intervals, intervalLength, intervalsTruncated }: GetOverviewResponse): JSX.Element {
  const length = millisOf(intervalLength);
  const series = OUTCOMES.map((it) => ({ ...it, values: intervals.map((counts) => counts[`${it.outcome}Count`]) }));
  return (
    <>
      {intervalsTruncated && <Notice tone="warn">The chart is cut short: older decisions are not counted yet.</Notice>}
      <Chart
        title="Over time"
        unit={`Decisions per ${lengthText(length).replace(/^1 /, "")}`}
        times={intervals.map(startOf).map(clockFor(length))}
        series={series}
      >
        {series.map(({ outcome, values, ...look }) => (
          <li key={outcome}>
            <Swatch {...look} /> {values.reduce((sum, count) => sum + count, 0).toLocaleString("en")} {outcome}
          </li>
        ))}
      </Chart>
    </>
  );
}

export function Decisions({ query }: Pick<Place, "query">): JSX.Element {
  // Unlike CountDecisions, it remembers what it has counted, so a refresh reads only what is new.
  const counts = useRead(AuditService.method.getOverview, { window: windowIn(query) });
  return (
    <>
      <div class="heading">
        <p class="muted">Every grant and refusal in this namespace.</p>
        <Windows />
      </div>
      <Loaded query={counts}>{(data) => <Counts {...data} />}</Loaded>
      <DecisionRecord />
    </>
  );
}
