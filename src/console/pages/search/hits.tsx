// How each kind of thing is shown among the results.
import type { Timestamp } from "@bufbuild/protobuf/wkt";
import type { ComponentChildren } from "preact";
import type { Agent } from "../../../gen/caproute/v1/agent_pb.js";
import { type Approval, ApprovalState } from "../../../gen/caproute/v1/approval_pb.js";
import type { Decision } from "../../../gen/caproute/v1/audit_pb.js";
import type { Workload } from "../../../gen/caproute/v1/catalog_pb.js";
import { type Lease, LeaseState, Outcome, type Route, type Waiter } from "../../../gen/caproute/v1/routing_pb.js";
import { type Task, TaskState } from "../../../gen/caproute/v1/task_pb.js";
import { Role, type Token } from "../../../gen/caproute/v1/token_pb.js";
import type { Delivery, Schedule, Subscription } from "../../../gen/caproute/v1/trigger_pb.js";
import { labelEntries } from "../../data/entries.js";
import { hrefOf } from "../../data/place.js";
import type { Tone } from "../../ui/loaded.js";
import { Chips, wordsOf } from "../../ui/marks.js";
import { LEASE_TONES, OUTCOME_TONES, TASK_TONES } from "../../ui/tones.js";
import { endingOf } from "../triggers/ending.js";
import { troubleWord } from "../triggers/trigger-cells.js";

export interface Hit {
  readonly kind: string;
  readonly id: string;
  readonly title: string;
  readonly href: string;
  readonly state?: string;
  readonly tone?: Tone | undefined;
  readonly details?: ComponentChildren;
  readonly time?: Timestamp;
}

interface Work {
  readonly route?: Route;
  readonly labels: Record<string, string>;
  readonly selectedAgent?: string;
  readonly createTime?: Timestamp;
}

function work({ route, labels, selectedAgent, createTime }: Work): Pick<Hit, "title" | "details" | "time"> {
  return {
    title: route?.requiredCapabilities.join(", ") || "hidden work",
    details: (
      <>
        <p>
          {route?.principal && `for ${route.principal}`}
          {selectedAgent && ` on ${selectedAgent}`}
        </p>
        <Chips items={labelEntries(labels)} most={4} />
      </>
    ),
    time: createTime,
  };
}

export function taskHit(task: Task): Hit {
  const { taskId: id, state } = task;
  return {
    kind: "task",
    id,
    href: hrefOf(["activity", "tasks", id]),
    state: wordsOf(TaskState[state]),
    tone: TASK_TONES[state],
    ...work(task),
  };
}

export function leaseHit(lease: Lease): Hit {
  const { leaseId: id, state } = lease;
  const href = hrefOf(["explain"], { lease_id: id });
  return { kind: "lease", id, href, state: wordsOf(LeaseState[state]), tone: LEASE_TONES[state], ...work(lease) };
}

export function waiterHit(waiter: Waiter): Hit {
  const id = waiter.waiterId;
  return {
    kind: "waiter",
    id,
    href: hrefOf(["activity", "queue"], { waiterId: id }),
    state: "waiting",
    tone: "warn",
    ...work(waiter),
  };
}

export function decisionHit(decision: Decision): Hit {
  const { decisionId: id, change, outcome, actor, createTime: time } = decision;
  const entry = { id, href: hrefOf(["activity", "decisions"], { decisionId: id }) };
  if (change) return { kind: "change", title: `${change.kind} ${change.name}`, details: `by ${actor}`, time, ...entry };
  return {
    kind: "decision",
    state: wordsOf(Outcome[outcome]),
    tone: OUTCOME_TONES[outcome],
    ...entry,
    ...work(decision),
  };
}

export function deliveryHit({
  deliveryId: id,
  triggerId,
  eventType,
  eventId,
  outcome,
  taskState,
  error,
  createTime,
}: Delivery): Hit {
  const { words: state, tone } = endingOf({ outcome, taskState });
  return {
    kind: "delivery",
    id,
    title: eventId ? `${eventType} ${eventId}` : `firing of ${triggerId}`,
    href: hrefOf(["triggers", "deliveries"], { deliveryId: id }),
    state,
    tone,
    details: error,
    time: createTime,
  };
}

export function triggerHit(trigger: Schedule | Subscription): Hit {
  const { name, description, paused, blockedReason, createTime: time } = trigger;
  const [kind, id, cause] =
    "cron" in trigger
      ? ["schedule", trigger.scheduleId, trigger.cron]
      : ["subscription", trigger.subscriptionId, trigger.eventType];
  const href = hrefOf(["triggers", `${kind}s`], { q: id });
  const state = paused ? "paused" : blockedReason ? "blocked" : troubleWord(trigger);
  const tone = paused ? "plain" : "bad";
  return { kind, id, title: name || description || cause, href, state, tone, details: <code>{cause}</code>, time };
}

export function workloadHit({ workloadId: id, name, requirement }: Workload): Hit {
  const href = hrefOf(["workloads"], { q: requirement });
  return { kind: "workload", id, title: name, href, details: <Chips items={[requirement]} /> };
}

export function tokenHit({ tokenId: id, principal, role, description, revokeTime, createTime: time }: Token): Hit {
  const details = [wordsOf(Role[role]), description].filter(Boolean).join(": ");
  const href = hrefOf(["settings", "tokens"], { q: id });
  return { kind: "token", id, title: principal, href, state: revokeTime && "revoked", details, time };
}

export function approvalHit({ approvalId: id, tool, requester, state, createTime: time }: Approval): Hit {
  const href = hrefOf(["triggers", "approvals"], { state: ApprovalState[state], edit: id });
  return {
    kind: "approval",
    id,
    title: tool,
    href,
    state: wordsOf(ApprovalState[state]),
    details: `by ${requester}`,
    time,
  };
}

export function agentHit({ name, capabilities, online, disabled, draining }: Agent): Hit {
  const state = disabled ? "disabled" : draining ? "draining" : online ? "" : "offline";
  const details = <Chips items={capabilities} most={4} />;
  return { kind: "agent", id: "", title: name, href: hrefOf(["agents", name]), state, details };
}

export function groupHit(name: string, size: number): Hit {
  const details = size === 1 ? "1 instance" : `${size.toLocaleString("en")} instances`;
  return { kind: "group", id: "", title: name, href: hrefOf(["groups", name]), details };
}

/** A rule, a quota or the like, which its list in that section shows. */
export function namedHit(section: string, kind: string): (row: { name: string }) => Hit {
  return ({ name }) => ({ kind, id: "", title: name, href: hrefOf([section, `${kind}s`], { q: name }) });
}
