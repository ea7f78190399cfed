import { type Duration, durationMs, timestampMs } from "@bufbuild/protobuf/wkt";
import type { WorkInterval } from "../../../gen/caproute/v1/audit_pb.js";
import { hrefOf, type Query } from "../../data/place.js";

/** Something that is counted in each interval, and the list that holds its rows. */
export interface Measure {
  readonly label: string;
  readonly list: "tasks" | "decisions";
  readonly filter: Query;
  of(interval: WorkInterval): number;
}

const decisions = (label: string, filter: Query, of: Measure["of"]): Measure => ({
  label,
  list: "decisions",
  filter,
  of,
});
const tasks = (label: string, filter: Query, of: Measure["of"]): Measure => ({ label, list: "tasks", filter, of });

export const GRANTED = decisions("granted", { kind: "GRANT" }, (it) => it.grantedCount);
export const BUSY = decisions("busy", { outcome: "BUSY" }, (it) => it.busyCount);
export const UNROUTABLE = decisions("unroutable", { outcome: "UNROUTABLE" }, (it) => it.unroutableCount);
export const TASKS = tasks("dispatched", {}, (it) => it.taskCount);
export const FAILED = tasks("failed", { state: "FAILED" }, (it) => it.failedTaskCount);
export const UNPLACED = tasks("unroutable", { state: "UNROUTABLE" }, (it) => it.unroutableTaskCount);

export const millisOf = (duration: Duration | undefined): number => (duration ? durationMs(duration) : 0);
export const startOf = (interval: WorkInterval | undefined): number =>
  interval?.startTime ? timestampMs(interval.startTime) : 0;

export function totalOf({ of }: Pick<Measure, "of">, intervals: readonly WorkInterval[]): number {
  return intervals.reduce((sum, interval) => sum + of(interval), 0);
}

export function meanWait(intervals: readonly WorkInterval[]): number {
  const started = totalOf({ of: (it) => it.startedTaskCount }, intervals);
  return started && totalOf({ of: (it) => millisOf(it.totalWait) }, intervals) / started;
}

/** The rows that a measure counts from one time, and before another. */
export function rowsOf({ list, filter }: Measure, start: number, end?: number): string {
  const [startTime, endTime] = [start, end].map((time) => (time ? new Date(time).toISOString() : undefined));
  return hrefOf(["activity", list], { ...filter, startTime, endTime });
}

export function lengthText(ms: number): string {
  const units = [
    [3_600_000, "h"],
    [60_000, "min"],
    [1_000, "s"],
  ] as const;
  const [size, unit] = units.find(([size]) => ms >= size) ?? [1, "ms"];
  return `${(ms / size).toLocaleString("en", { maximumFractionDigits: size > 1 ? 1 : 0 })} ${unit}`;
}

export function countText(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
