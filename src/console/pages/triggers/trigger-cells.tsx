import type { JSX } from "preact";
import type { Schedule, Subscription } from "../../../gen/caproute/v1/trigger_pb.js";
import { hrefOf } from "../../data/place.js";
import { useWorkload } from "../../data/use-workload.js";
import { RowButton } from "../../ui/buttons.js";
import { ConfirmButton } from "../../ui/dialog.js";
import { Badge, Chips } from "../../ui/marks.js";

/** What a schedule's or subscription's task needs, and whose it is. */
export function Target({ trigger }: { trigger: Schedule | Subscription }): JSX.Element {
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

interface StateProps {
  readonly id: string;
  readonly state: "active" | "paused" | "ended";
  readonly blockedReason: string;
}

export function StateLink({ id, state, blockedReason }: StateProps): JSX.Element {
  const blocked = state === "active" && blockedReason !== "";
  return (
    <>
      {blocked ? (
        <Badge tone="bad">blocked</Badge>
      ) : (
        <Badge tone={state === "active" ? "good" : "plain"}>{state}</Badge>
      )}{" "}
      <a href={hrefOf(["triggers", "deliveries"], { trigger_id: id })}>Deliveries</a>
    </>
  );
}

interface ControlsProps {
  readonly subject: string;
  readonly paused: boolean;
  toggle(): void;
  remove(): Promise<unknown>;
}

export function Controls({ subject, paused, toggle, remove }: ControlsProps): JSX.Element {
  return (
    <>
      <RowButton label={paused ? "Resume" : "Pause"} subject={subject} onClick={toggle} />
      <ConfirmButton label="Delete" subject={subject} write={remove}>
        <p>It fires no more. Its deliveries and tasks stay.</p>
      </ConfirmButton>
    </>
  );
}
