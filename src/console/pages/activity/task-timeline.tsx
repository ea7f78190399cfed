import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import type { ComponentChildren, JSX } from "preact";
import { type Attempt, type Task, TaskService } from "../../../gen/caproute/v1/task_pb.js";
import { hrefOf } from "../../data/place.js";
import { useRead } from "../../data/use-read.js";
import { useTicks } from "../../data/use-ticks.js";
import { Fill, Swatch } from "../../ui/chart.js";
import { Loaded, Notice } from "../../ui/loaded.js";
import { Badge, Time } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { WhyLink } from "../../ui/why-link.js";
import { AgentName, isStuck, nameOf, reasonOf, TaskBadge, WorkName } from "./task-marks.js";

const MOST_TASKS = 200;
const DEEPEST_INDENT = 6;

interface Span {
  readonly from: number;
  readonly until: number;
}

const LOOKS = {
  waiting: { fill: "solid", colour: "warn" },
  running: { fill: "solid", colour: "accent" },
  succeeded: { fill: "solid", colour: "good" },
  failed: { fill: "striped", colour: "bad" },
  unknown: { fill: "solid", colour: "plain" },
} as const;

interface Bar extends Span {
  readonly kind: keyof typeof LOOKS;
}

function spanOf(start: Timestamp | undefined, end: Timestamp | undefined): Span {
  const from = start ? timestampMs(start) : 0;
  return { from, until: Math.max(from, end ? timestampMs(end) : Date.now()) };
}

function lengthOf({ from, until }: Span): string {
  const seconds = (until - from) / 1_000;
  if (seconds < 1) return `${until - from} ms`;
  if (seconds < 120) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 7_200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3_600).toFixed(1)} h`;
}

function barOf({ startTime, endTime, error }: Attempt): Bar {
  return { kind: error ? "failed" : endTime ? "succeeded" : "running", ...spanOf(startTime, endTime) };
}

/** Each task after its parent, oldest first. One whose parent is not among them is a root. */
function inTreeOrder(tasks: readonly Task[]): (readonly [task: Task, depth: number])[] {
  const ids = new Set(tasks.map(({ taskId }) => taskId));
  const oldestFirst = tasks.toSorted((a, b) => (a.taskId < b.taskId ? -1 : 1));
  const below = (parent: string, depth: number): ReturnType<typeof inTreeOrder> =>
    oldestFirst
      .filter(({ parentTaskId }) => (ids.has(parentTaskId) ? parentTaskId : "") === parent)
      .flatMap((task) => [[task, depth] as const, ...below(task.taskId, depth + 1)]);
  return below("", 0);
}

interface LineProps {
  readonly axis: Span;
  /** The first spans the others. */
  readonly bars: readonly [Bar, ...Bar[]];
  readonly depth: number;
  readonly isCurrent?: boolean;
  readonly children: ComponentChildren;
}

function Line({ axis, bars, depth, isCurrent, children }: LineProps): JSX.Element {
  const share = (ms: number): string => `${(100 * ms) / Math.max(1, axis.until - axis.from)}%`;
  return (
    <li data-level={depth + 1} aria-current={isCurrent} style={{ "--depth": Math.min(depth, DEEPEST_INDENT) }}>
      <div class="timeline-name">
        <span class="unseen">Level {depth + 1}:</span>
        {children}
      </div>
      <div class="timeline-track" aria-hidden="true">
        {bars.map(({ kind, from, until }, at) => (
          <Fill key={at} {...LOOKS[kind]} style={{ left: share(from - axis.from), width: share(until - from) }} />
        ))}
      </div>
      <span class="muted">{lengthOf(bars[0])}</span>
    </li>
  );
}

function OnAgent({ name }: { name: string }): JSX.Element | null {
  return name ? (
    <span>
      <span class="muted">on</span> <AgentName name={name} />
    </span>
  ) : null;
}

function AttemptLines({ task, axis, depth }: { task: Task; axis: Span; depth: number }): JSX.Element {
  return (
    <>
      {task.attempts.map((attempt, at) => (
        <Line key={attempt.leaseId} axis={axis} depth={depth} bars={[barOf(attempt)]}>
          <div class="row">
            Attempt {at + 1} <OnAgent name={attempt.agent} /> <Time at={attempt.startTime} />
          </div>
          <p class="muted task-brief">{attempt.error || barOf(attempt).kind}</p>
          <p class="muted task-id">lease {attempt.leaseId}</p>
        </Line>
      ))}
    </>
  );
}

function TaskLines(props: { task: Task; axis: Span; depth: number; isCurrent: boolean }): JSX.Element {
  const { task, axis, depth, isCurrent } = props;
  const { route, taskId, hidden } = task;
  const life: Bar = { kind: hidden ? "unknown" : "waiting", ...spanOf(task.createTime, task.endTime) };
  return (
    <>
      <Line axis={axis} depth={depth} isCurrent={isCurrent} bars={[life, ...task.attempts.map(barOf)]}>
        <div class="row">
          {isCurrent ? <strong>{nameOf(route)}</strong> : <WorkName route={route} taskId={taskId} />}
          <OnAgent name={task.selectedAgent} />
          <TaskBadge task={task} />
          {task.detached && <Badge>handed off</Badge>}
          {!isCurrent && isStuck(task) && !hidden && <WhyLink route={route} taskId={taskId} />}
        </div>
        {hidden && <p class="muted">It involves a group that is hidden from you.</p>}
        {!isCurrent && (task.error || isStuck(task)) && <p class="muted task-brief">{reasonOf(task)}</p>}
      </Line>
      {isCurrent && <AttemptLines task={task} axis={axis} depth={depth + 1} />}
    </>
  );
}

function Timeline({ tasks, current }: { tasks: readonly Task[]; current: Task }): JSX.Element {
  useTicks(tasks.some(({ endTime }) => !endTime) && 1_000);
  const spans = tasks.map(({ createTime, endTime }) => spanOf(createTime, endTime));
  const axis = {
    from: Math.min(...spans.map(({ from }) => from)),
    until: Math.max(...spans.map(({ until }) => until)),
  };
  return (
    <ol class="timeline" aria-label="Timeline">
      {inTreeOrder(tasks).map(([task, depth]) => (
        <TaskLines key={task.taskId} task={task} axis={axis} depth={depth} isCurrent={task === current} />
      ))}
    </ol>
  );
}

const LEGEND = (
  <span class="row timeline-legend" aria-hidden="true">
    {(["waiting", "running", "succeeded", "failed"] as const).map((kind) => (
      <span key={kind}>
        <Swatch {...LOOKS[kind]} /> {kind}
      </span>
    ))}
  </span>
);

/** A task's attempts, and the whole delegation tree that it belongs to, on one axis of time. */
export function TaskTimeline({ task }: { task: Task }): JSX.Element {
  const { rootTaskId, taskId } = task;
  const tree = useRead(TaskService.method.listTasks, { rootTaskId, pageSize: MOST_TASKS });
  return (
    <Card title="Timeline" lead="Its attempts, and the tasks of its delegation tree." actions={LEGEND}>
      <Loaded query={tree}>
        {({ tasks, nextPageToken }) => (
          <>
            {nextPageToken && (
              <Notice>
                Only the newest tasks of this tree are drawn.{" "}
                <a href={hrefOf(["activity", "tasks"], { rootTaskId })}>List them all</a>
              </Notice>
            )}
            <Timeline tasks={[task, ...tasks.filter((other) => other.taskId !== taskId)]} current={task} />
          </>
        )}
      </Loaded>
    </Card>
  );
}
