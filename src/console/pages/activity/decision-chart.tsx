import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import type { DecisionCount } from "../../../gen/caproute/v1/audit_pb.js";
import { axisTop } from "../../ui/axis.js";

const SERIES = ["granted", "busy", "unroutable"] as const;

function totalOf({ grantedCount, busyCount, unroutableCount }: DecisionCount): number {
  return grantedCount + busyCount + unroutableCount;
}

function clockOf(at: Timestamp | undefined, withDay: boolean): string {
  const format = { hour: "numeric", minute: "2-digit", weekday: withDay ? "short" : undefined } as const;
  return at ? timestampDate(at).toLocaleString(undefined, format) : "";
}

interface ChartProps {
  readonly intervals: readonly DecisionCount[];
  /** The length of one interval, in words. */
  readonly step: string;
  readonly withDay: boolean;
}

export function DecisionChart({ intervals, step, withDay }: ChartProps): JSX.Element {
  const top = axisTop(Math.max(...intervals.map(totalOf)));
  const totals = SERIES.map((series) => {
    const sum = intervals.reduce((before, interval) => before + interval[`${series}Count`], 0);
    return { series, text: `${sum.toLocaleString("en")} ${series}` };
  });
  const describe = (interval: DecisionCount): string =>
    `${clockOf(interval.startTime, withDay)}: ${SERIES.map((series) => `${interval[`${series}Count`]} ${series}`).join(", ")}`;
  const used = intervals.filter((interval) => totalOf(interval) > 0).map(describe);
  return (
    <figure class="stack">
      <figcaption class="heading">
        <span class="muted">Decisions per {step}</span>
        <span class="row activity-legend">
          {totals.map(({ series, text }) => (
            <span key={series}>
              <i data-series={series} /> {text}
            </span>
          ))}
        </span>
      </figcaption>
      <div class="activity-chart" role="img" aria-label={`Stacked bars: ${totals.map(({ text }) => text).join(", ")}`}>
        <div class="activity-counts">
          {[top, top / 2, 0].map((count) => (
            <span key={count}>{count.toLocaleString("en")}</span>
          ))}
        </div>
        <div class="activity-bars">
          {intervals.map((interval, index) => (
            <div key={index} title={describe(interval)}>
              {SERIES.map((series) => (
                <i
                  key={series}
                  data-series={series}
                  style={{ height: `${(100 * interval[`${series}Count`]) / top}%` }}
                />
              ))}
            </div>
          ))}
        </div>
        <div class="activity-times">
          <span>{clockOf(intervals[0]?.startTime, withDay)}</span>
          <span>{clockOf(intervals[Math.floor(intervals.length / 2)]?.startTime, withDay)}</span>
          <span>now</span>
        </div>
      </div>
      {used.length > 0 && (
        <details>
          <summary class="muted">Show as text</summary>
          <ul>
            {used.map((line) => (
              <li key={line}>{line}</li>
            ))}
          </ul>
        </details>
      )}
    </figure>
  );
}
