import type { DescMessage, DescMethodUnary, MessageInitShape } from "@bufbuild/protobuf";
import type { ComponentChildren, JSX } from "preact";
import { type Schedule, type Subscription, TroubleKind } from "../../../gen/caproute/v1/trigger_pb.js";
import { hrefOf, usePlace } from "../../data/place.js";
import { useWorkload } from "../../data/use-workload.js";
import { useWrite } from "../../data/use-write.js";
import { RowButton } from "../../ui/buttons.js";
import { capital, plainWords } from "../../ui/form/words.js";
import { Notice } from "../../ui/loaded.js";
import { Badge, Chips, wordsOf } from "../../ui/marks.js";

export type Trigger = Schedule | Subscription;

export const idOf = (trigger: Trigger): string =>
  "scheduleId" in trigger ? trigger.scheduleId : trigger.subscriptionId;

/** Its name, which opens all of it. `unnamed` stands in for none. */
export function Title({ trigger, unnamed }: { trigger: Trigger; unnamed: ComponentChildren }): JSX.Element {
  const { path, query } = usePlace();
  return (
    <>
      <a href={hrefOf(path, { ...Object.fromEntries(query), show: idOf(trigger) })}>
        <strong>{trigger.name || unnamed}</strong>
      </a>{" "}
      {trigger.namespaceOwned && <Badge tone="info">fleet file or edit</Badge>}
      <p class="muted">{trigger.description}</p>
    </>
  );
}

/** The server does not record which of the two it was. */
export function FileNotice({ trigger }: { trigger: Trigger }): JSX.Element | null {
  return trigger.namespaceOwned ? (
    <Notice>
      A fleet file or an edit set this. If a file lists it, change the file too: applying it undoes an edit or a
      deletion made here.
    </Notice>
  ) : null;
}

/** What a schedule's or subscription's task needs, and whose it is. */
export function Target({ trigger }: { trigger: Trigger }): JSX.Element {
  const { workloadId, requiredCapabilities, agent, principal, creator, blockedReason } = trigger;
  const { workload, problem } = useWorkload(workloadId);
  return (
    <>
      <Chips items={workload ? [workload.requirement] : requiredCapabilities} most={4} />
      {blockedReason && <p class="error">It cannot fire: {blockedReason}</p>}
      {!blockedReason && problem && !problem.lost && <p class="error">{problem.message}</p>}
      <p class="muted">
        as {principal || creator}
        {agent && `, on ${agent}`}
      </p>
    </>
  );
}

export function Trouble({ trigger: { trouble } }: { trigger: Trigger }): JSX.Element | null {
  if (!trouble) return null;
  return (
    <p class="error">
      {capital(trouble.message)}{" "}
      {trouble.taskId && <a href={hrefOf(["activity", "tasks", trouble.taskId])}>See the task</a>}
    </p>
  );
}

/** A word for what is going wrong, if anything is. A subscription can only be failing. */
export function troubleWord({ trouble }: Trigger): string | undefined {
  return trouble && wordsOf(TroubleKind["kind" in trouble ? trouble.kind : TroubleKind.FAILING]);
}

/** Green only while it is meant to fire and nothing is known to be wrong. */
export function State({ trigger, hasEnded }: { trigger: Trigger; hasEnded?: boolean }): JSX.Element {
  const rest = hasEnded ? "ended" : trigger.paused && "paused";
  const fault = !rest && trigger.blockedReason ? "blocked" : troubleWord(trigger);
  return (
    <>
      {rest && <Badge>{rest}</Badge>} {fault && <Badge tone="bad">{fault}</Badge>}
      {!rest && !fault && <Badge tone="good">active</Badge>}
      <p>
        <a href={hrefOf(["triggers", "deliveries"], { triggerId: idOf(trigger) })}>Deliveries</a>
      </p>
    </>
  );
}

interface PauseProps<In extends DescMessage, Out extends DescMessage> {
  readonly trigger: Trigger;
  readonly subject: string;
  readonly method: DescMethodUnary<In, Out>;
  request(state: { paused: boolean; etag: string }): MessageInitShape<In>;
}

export function PauseButton<In extends DescMessage, Out extends DescMessage>(props: PauseProps<In, Out>): JSX.Element {
  const { trigger, subject, method, request } = props;
  const { busy, problem, run } = useWrite(method);
  // A pause holds whatever has changed meanwhile. Only what was seen is resumed.
  const state = trigger.paused ? { paused: false, etag: trigger.etag } : { paused: true, etag: "" };
  return (
    <>
      {problem && (
        <span class="error" role="alert" style={{ whiteSpace: "normal", minWidth: "20ch" }}>
          {plainWords(problem)}
        </span>
      )}
      <RowButton
        label={trigger.paused ? "Resume" : "Pause"}
        subject={subject}
        busy={busy}
        onClick={() => run(request(state))}
      />
    </>
  );
}
