import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { GetOverviewResponse, WorkInterval } from "../../../gen/caproute/v1/audit_pb.js";
import { Chart, clockFor, type Look, Swatch } from "../../ui/chart.js";
import { Empty, Notice } from "../../ui/loaded.js";
import { Card } from "../../ui/page.js";
import { type Column, Table } from "../../ui/table.js";
import {
  BUSY,
  FAILED,
  GRANTED,
  lengthText,
  type Measure,
  meanWait,
  millisOf,
  rowsOf,
  startOf,
  TASKS,
  totalOf,
  UNPLACED,
  UNROUTABLE,
} from "./history.js";

const SOLID: Look = { fill: "solid", colour: "accent" };
const HOLLOW: Look = { fill: "hollow", colour: "accent" };
const FAILURES: readonly (readonly [Measure, Look])[] = [
  [FAILED, { fill: "solid", colour: "bad" }],
  [UNROUTABLE, { fill: "striped", colour: "bad" }],
  [BUSY, { fill: "hollow", colour: "warn" }],
];
const MEASURES = [GRANTED, BUSY, UNROUTABLE, TASKS, FAILED, UNPLACED];

const longestOf = ({ longestWait }: WorkInterval): number => millisOf(longestWait);

function Entry(props: { look?: Look; href: string; figure: string; label: string }): JSX.Element {
  return (
    <li>
      {props.look && <Swatch {...props.look} />}
      <a href={props.href}>
        <strong>{props.figure}</strong> {props.label}
      </a>
    </li>
  );
}

/** Throughput, failures and waits over the window. */
export function Charts({ overview }: { overview: GetOverviewResponse }): JSX.Element {
  const { intervals, intervalsTruncated } = overview;
  const [clock, start] = [clockFor(millisOf(overview.intervalLength)), startOf(intervals[0])];
  if (intervals.length === 0) return <Notice tone="plain">The latest work is still being counted.</Notice>;
  const times = intervals.map((interval) => clock(startOf(interval)));
  const step = lengthText(millisOf(overview.intervalLength)).replace(/^1 /, "");
  const means = intervals.map((interval) => meanWait([interval]));
  const total = (measure: Measure, look?: Look): JSX.Element => (
    <Entry
      key={measure.label}
      look={look}
      href={rowsOf(measure, start)}
      figure={totalOf(measure, intervals).toLocaleString("en")}
      label={measure.label}
    />
  );
  const longest = Math.max(...intervals.map(longestOf));
  const worst = startOf(intervals.find((interval) => longestOf(interval) === longest));
  return (
    <>
      {intervalsTruncated && (
        <Notice tone="warn">The charts are cut short: work before {times[0]} is not counted yet.</Notice>
      )}
      <div class="overview-charts">
        <Chart
          title="Throughput"
          unit={`Grants per ${step}`}
          times={times}
          series={[{ ...SOLID, values: intervals.map(GRANTED.of) }]}
        >
          {total(GRANTED, SOLID)}
          {total(TASKS)}
        </Chart>
        <Chart
          title="Failures"
          unit={`Failed tasks and refusals per ${step}`}
          times={times}
          series={FAILURES.map(([{ of }, look]) => ({ ...look, values: intervals.map(of) }))}
        >
          {FAILURES.map(([measure, look]) => total(measure, look))}
        </Chart>
        <Chart
          title="Waits"
          unit="Until a task first starts"
          times={times}
          series={[
            { ...SOLID, values: means },
            { ...HOLLOW, values: intervals.map((interval, at) => longestOf(interval) - (means[at] ?? 0)) },
          ]}
          scaleOf={(peak) => [3_600_000, 60_000, 1_000].find((size) => peak >= size) ?? 1}
          textOf={lengthText}
        >
          <Entry look={SOLID} href={rowsOf(TASKS, start)} figure={lengthText(meanWait(intervals))} label="on average" />
          <Entry
            look={HOLLOW}
            href={longest > 0 ? rowsOf(TASKS, worst, worst + millisOf(overview.intervalLength)) : rowsOf(TASKS, start)}
            figure={lengthText(longest)}
            label="at most"
          />
        </Chart>
      </div>
      <Numbers overview={overview} />
    </>
  );
}

/** The charts as a table, in which each count leads to its rows. */
function Numbers({ overview }: { overview: GetOverviewResponse }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const [clock, length] = [clockFor(millisOf(overview.intervalLength)), millisOf(overview.intervalLength)];
  const counts = MEASURES.map(
    (measure): Column<WorkInterval> => ({
      title: `${measure.list === "tasks" ? "Tasks" : "Requests"} ${measure.label}`,
      kind: "tight",
      cell: (row) =>
        measure.of(row) > 0 ? (
          <a href={rowsOf(measure, startOf(row), startOf(row) + length)}>{measure.of(row).toLocaleString("en")}</a>
        ) : (
          "0"
        ),
    }),
  );
  return (
    <details class="overview-numbers" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="muted">Show the charts as a table</summary>
      {isOpen && (
        <Card flush>
          <Table
            label="Work by interval"
            rows={overview.intervals.filter((row) => MEASURES.some(({ of }) => of(row) > 0)).reverse()}
            keyOf={(row) => String(startOf(row))}
            empty={<Empty title="No work in this window" />}
            columns={[
              { title: "From", kind: "tight", cell: (row) => <strong>{clock(startOf(row))}</strong> },
              ...counts,
              { title: "Mean wait", kind: "tight", cell: (row) => lengthText(meanWait([row])) },
              { title: "Longest", kind: "tight", cell: (row) => lengthText(longestOf(row)) },
            ]}
          />
        </Card>
      )}
    </details>
  );
}
