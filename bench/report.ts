import { median, type Result } from "./rounds.js";

export function whole(value: number): string {
  return Math.round(value).toLocaleString("en-US");
}

/** A Markdown table of medians over the rounds. The ratio is to the first result. */
export function tableOf(results: readonly Result[]): string[] {
  const baseline = median(results[0]?.cyclesPerSecond ?? []);
  const head = ["Server", "Cycles/s", "Range", "Ratio", "p50 ms", "p99 ms", "Refused"];
  const body = results.map(({ name, cyclesPerSecond, p50, p99, refusals }) => [
    name,
    whole(median(cyclesPerSecond)),
    `${whole(Math.min(...cyclesPerSecond))} to ${whole(Math.max(...cyclesPerSecond))}`,
    (median(cyclesPerSecond) / baseline).toFixed(2),
    median(p50).toFixed(1),
    median(p99).toFixed(1),
    whole(refusals.reduce((sum, count) => sum + count, 0)),
  ]);
  return markdownTable(head, body);
}

/** A ratio and the two levels that it is held to. */
export interface Target {
  readonly name: string;
  /** Unset when a contestant is absent. */
  readonly ratio: number | undefined;
  readonly must: number;
  readonly aim?: number;
  /** Whether the levels are upper bounds. */
  readonly atMost?: boolean;
}

function verdictOf(value: number | undefined, level: number | undefined, atMost = false): string {
  if (level === undefined) return "";
  if (value === undefined) return `${level}: not measured`;
  return `${level}${atMost ? " at most" : ""}: ${(atMost ? value <= level : value >= level) ? "met" : "missed"}`;
}

/** The two upper bounds of a figure that is reported in a line of its own. */
export interface Bounds {
  readonly must: number;
  readonly aim: number;
}

export function verdict(value: number, { must, aim }: Bounds): string {
  return `must be ${verdictOf(value, must, true)}; aim ${verdictOf(value, aim, true)}`;
}

export function targetsOf(targets: readonly Target[]): string[] {
  const body = targets.map(({ name, ratio, must, aim, atMost }) => {
    return [name, ratio?.toFixed(2) ?? "", verdictOf(ratio, must, atMost), verdictOf(ratio, aim, atMost)];
  });
  return markdownTable(["Target", "Result", "Must reach", "Aim"], body);
}

export function markdownTable(head: readonly string[], body: readonly (readonly string[])[]): string[] {
  const widths = head.map((_, column) => Math.max(...[head, ...body].map((row) => row[column]?.length ?? 0)));
  return [head, widths.map((width) => "-".repeat(width)), ...body].map(
    (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`,
  );
}
