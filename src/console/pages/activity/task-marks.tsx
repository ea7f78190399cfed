import type { JSX } from "preact";
import type { Route } from "../../../gen/caproute/v1/routing_pb.js";
import { type Task, TaskState } from "../../../gen/caproute/v1/task_pb.js";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { Badge, Chips, wordsOf } from "../../ui/marks.js";
import { TASK_TONES } from "../../ui/tones.js";

export function isStuck({ state }: Task): boolean {
  return state === TaskState.QUEUED || state === TaskState.UNROUTABLE;
}

export function reasonOf({ error, routingReason }: Task): string {
  return error || routingReason;
}

export function nameOf(route: Route | undefined): string {
  return route?.requiredCapabilities.join(", ") ?? "";
}

export function TaskBadge({ task: { state } }: { task: Task }): JSX.Element {
  return <Badge tone={TASK_TONES[state]}>{wordsOf(TaskState[state])}</Badge>;
}

/** What a piece of work needs: a link to its task, if it is one. */
export function WorkName({ route, taskId }: { route: Route | undefined; taskId: string }): JSX.Element {
  if (!taskId) return <Chips items={route?.requiredCapabilities ?? []} most={4} />;
  return <a href={hrefOf(["activity", "tasks", taskId])}>{nameOf(route)}</a>;
}

export function AgentName({ name }: { name: string }): JSX.Element {
  const { isReader } = useSession();
  return isReader && name ? <a href={hrefOf(["agents"], { q: name })}>{name}</a> : <span>{name}</span>;
}
