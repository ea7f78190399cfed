import type { ComponentChildren, JSX } from "preact";
import type { GetOverviewResponse } from "../../../gen/caproute/v1/audit_pb.js";
import { hrefOf } from "../../data/place.js";
import { clockFor } from "../../ui/chart.js";
import type { Tone } from "../../ui/loaded.js";
import { countText, FAILED, GRANTED, millisOf, rowsOf, startOf, totalOf, UNPLACED, UNROUTABLE } from "./history.js";

const LATELY_MS = 5 * 60_000;

const ICONS = { good: "M5 10.5l3.5 3.5L15 6.5", plain: "M6 10h8", other: "M10 5v6M10 14.5v.01" };

export function Icon({ tone }: { tone: Tone }): JSX.Element {
  return (
    <svg class={`overview-icon ${tone}`} viewBox="0 0 20 20" aria-hidden="true">
      <path d={tone === "good" || tone === "plain" ? ICONS[tone] : ICONS.other} />
    </svg>
  );
}

function verdictOf(granted: number, failures: number, overview: GetOverviewResponse): [Tone, string] {
  if (granted === 0 && overview.waiterCount > overview.delayedCount) return ["bad", "Work waits, and none is starting"];
  if (failures > 0 && 2 * failures >= granted) return ["bad", "Much of the work is failing"];
  if (granted > 0) return ["good", "Work is flowing"];
  return ["plain", overview.activeLeaseCount > 0 ? "Work is running, and no more has come" : "All is quiet"];
}

/** Whether work flows, going by the last few minutes, or the last two intervals if those are longer. */
export function Verdict({ overview }: { overview: GetOverviewResponse }): JSX.Element | null {
  const lately = overview.intervals.slice(-1 - Math.ceil(LATELY_MS / millisOf(overview.intervalLength)));
  if (lately.length === 0) return null;
  const since = startOf(lately[0]);
  const [granted, failed, unroutable] = [
    totalOf(GRANTED, lately),
    totalOf(FAILED, lately),
    totalOf(UNROUTABLE, lately),
  ];
  const [tone, title] = verdictOf(granted, failed + unroutable, overview);
  return (
    <div class={`overview-verdict ${tone}`}>
      <Icon tone={tone} />
      <h2 aria-live="polite">{title}</h2>
      <p>
        Since {clockFor(millisOf(overview.intervalLength))(since)}:{" "}
        <a href={rowsOf(GRANTED, since)}>{countText(granted, "grant")}</a>,{" "}
        <a href={rowsOf(FAILED, since)}>{countText(failed, "failed task")}</a> and{" "}
        <a href={rowsOf(UNROUTABLE, since)}>{countText(unroutable, "unroutable request")}</a>.
      </p>
    </div>
  );
}

function Tile(props: { label: string; value: number; href: string; children: ComponentChildren }): JSX.Element {
  return (
    <a class="card overview-tile" href={props.href}>
      <span class="muted">{props.label}</span> <strong>{props.value.toLocaleString("en")}</strong>{" "}
      <span class="muted">{props.children}</span>
    </a>
  );
}

export function Tiles({ overview }: { overview: GetOverviewResponse }): JSX.Element {
  const { agentCount, troubledGroupCount, activeLeaseCount, slots, waiterCount, delayedCount, intervals } = overview;
  const start = startOf(intervals[0]);
  const since = `since ${clockFor(millisOf(overview.intervalLength))(start)}`;
  return (
    <div class="overview-tiles">
      <Tile label="Agents" value={agentCount} href={hrefOf(["agents"])}>
        {troubledGroupCount > 0 ? `${countText(troubledGroupCount, "group")} in trouble` : "none in trouble"}
      </Tile>
      <Tile label="Running" value={activeLeaseCount} href={hrefOf(["activity", "leases"], { state: "ACTIVE" })}>
        {countText(slots, "slot")} in service
      </Tile>
      <Tile label="Waiting" value={waiterCount} href={hrefOf(["activity", "queue"])}>
        {delayedCount > 0 ? `${delayedCount.toLocaleString("en")} of them for a set time` : "in the queue"}
      </Tile>
      {intervals.length > 0 && (
        <>
          <Tile label="Failed tasks" value={totalOf(FAILED, intervals)} href={rowsOf(FAILED, start)}>
            {since}
          </Tile>
          <Tile label="Unroutable tasks" value={totalOf(UNPLACED, intervals)} href={rowsOf(UNPLACED, start)}>
            {since}
          </Tile>
        </>
      )}
    </div>
  );
}
