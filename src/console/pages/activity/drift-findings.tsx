// Each kind of drift, as a row of one list.
import type { Timestamp } from "@bufbuild/protobuf/wkt";
import type { ComponentChildren, JSX } from "preact";
import { type GetDriftResponse, Routability, type Work } from "../../../gen/caproute/v1/audit_pb.js";
import type { Route } from "../../../gen/caproute/v1/routing_pb.js";
import { TroubleKind } from "../../../gen/caproute/v1/trigger_pb.js";
import { hrefOf } from "../../data/place.js";
import type { Tone } from "../../ui/loaded.js";
import { Chips, Time, wordsOf } from "../../ui/marks.js";
import { ChangeDetails, ChangeName } from "./change.js";

export interface Finding {
  readonly kind: string;
  readonly tone: Tone;
  /** Tells it from the others of its kind. */
  readonly key: string;
  readonly subject: ComponentChildren;
  readonly details: ComponentChildren;
  readonly since?: Timestamp;
  readonly route?: Route;
}

type Lists = Omit<GetDriftResponse, `$${string}` | "truncated" | "nextPageToken">;

/** Where each kind of stored thing is kept. */
const HOMES: Readonly<Record<string, readonly string[]>> = {
  rule: ["settings", "rules"],
  executor: ["settings", "executors"],
  workflow: ["settings", "workflows"],
  token: ["settings", "tokens"],
  quota: ["policy", "quotas"],
  preference: ["policy", "preferences"],
  connection: ["triggers", "connections"],
  workload: ["workloads"],
};

function Named({ kind, name }: { kind: string; name: string }): JSX.Element {
  const path = kind === "agent" || kind === "group" ? [`${kind}s`, name] : HOMES[kind];
  return (
    <span>
      {kind} {path ? <a href={hrefOf(path)}>{name}</a> : name}
    </span>
  );
}

function TriggerLink({ id, name }: { id: string; name?: string }): JSX.Element {
  return <a href={hrefOf(["triggers", "deliveries"], { triggerId: id })}>{name || id}</a>;
}

function ofWork(work: Work | undefined): Pick<Finding, "key" | "subject" | "route"> {
  const { route, workloadId, workloadName, triggerId, triggerName } = work ?? {};
  const subject = (
    <>
      <Chips items={route?.requiredCapabilities ?? []} most={4} />
      <p class="muted">
        {triggerId ? (
          <>
            trigger <TriggerLink id={triggerId} name={triggerName} />
          </>
        ) : workloadName ? (
          `workload ${workloadName}`
        ) : (
          `${route?.forTask ? "tasks" : "lease calls"} for ${route?.principal}`
        )}
      </p>
    </>
  );
  return { key: JSON.stringify([workloadId, triggerId, route]), subject, route };
}

function onAgent(agent: string, patterns: readonly string[]): JSX.Element {
  return (
    <>
      <Named kind="agent" name={agent} /> <Chips items={patterns} most={4} />
    </>
  );
}

/** The gravest first. A list that is added to GetDrift does not compile until it is here. */
const KINDS: { readonly [List in keyof Lists]: (entry: Lists[List][number]) => Finding } = {
  brokenRoutes: ({ work, routability, routingReason, cause }) => ({
    kind: "lost route",
    tone: routability === Routability.UNROUTABLE ? "bad" : "warn",
    ...ofWork(work),
    details: (
      <>
        <p>{routingReason}</p>
        {cause?.change ? (
          <>
            Broken when {cause.actor} <ChangeName change={cause.change} />
            <ChangeDetails change={cause.change} />
          </>
        ) : (
          <span class="muted">The change that broke it is no longer on record.</span>
        )}
      </>
    ),
    since: cause?.createTime,
  }),
  ejections: ({ agent, capabilities, caller, evidence, startTime, trialTime }) => ({
    kind: "ejected",
    tone: "bad",
    key: JSON.stringify([agent, capabilities, caller]),
    subject: onAgent(agent, capabilities),
    details: (
      <>
        <p>{evidence}</p>
        {caller && <p>Only the work of {caller} avoids it.</p>}
        <span class="muted">Its next trial is from</span> <Time at={trialTime} />
      </>
    ),
    since: startTime,
  }),
  troubledSchedules: ({ scheduleId, scheduleName, kind, message, taskId, causeTime }) => ({
    kind: `${wordsOf(TroubleKind[kind])} schedule`,
    tone: "bad",
    key: scheduleId,
    subject: (
      <>
        schedule <TriggerLink id={scheduleId} name={scheduleName} />
      </>
    ),
    details: (
      <>
        <p>{message}</p>
        {taskId && <a href={hrefOf(["activity", "tasks", taskId])}>Open the task</a>}
      </>
    ),
    since: causeTime,
  }),
  downCapabilities: ({ agent, capability, startTime }) => ({
    kind: "tool down",
    tone: "warn",
    key: `${agent} ${capability}`,
    subject: onAgent(agent, [capability]),
    details: "The agent reports it as not working.",
    since: startTime,
  }),
  flawedTexts: ({ kind, name, message }) => ({
    kind: "flawed text",
    tone: "warn",
    key: `${kind} ${name} ${message}`,
    subject: <Named kind={kind} name={name} />,
    details: message,
  }),
  unmatchedTargets: ({ kind, name, message }) => ({
    kind: "unmatched target",
    tone: "warn",
    key: `${kind} ${name} ${message}`,
    subject: <Named kind={kind} name={name} />,
    details: message,
  }),
  thinWorkloads: ({ work, group }) => ({
    kind: "thin workload",
    tone: group ? "plain" : "bad",
    ...ofWork(work),
    details: group ? (
      <>
        Only <Named kind="group" name={group} /> can take it.
      </>
    ) : (
      "Nobody can take it."
    ),
  }),
  unusedPatterns: ({ pattern, groups }) => ({
    kind: "unused pattern",
    tone: "plain",
    key: pattern,
    subject: <Chips items={[pattern]} />,
    details: (
      <>
        <p>It matches no workload and no recent work.</p>
        <span class="row">
          {groups.map((group) => (
            <Named key={group} kind="group" name={group} />
          ))}
        </span>
      </>
    ),
  }),
};

export function findingsIn(page: Lists): Finding[] {
  const of = <List extends keyof Lists>(list: List): Finding[] =>
    (page[list] as Lists[List][number][]).map((entry) => KINDS[list](entry));
  return (Object.keys(KINDS) as (keyof Lists)[]).flatMap(of);
}
