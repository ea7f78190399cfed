import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Agent, AgentService } from "../../../gen/caproute/v1/agent_pb.js";
import { useSession } from "../../data/session.js";
import { useRead } from "../../data/use-read.js";
import { RowButton } from "../../ui/buttons.js";
import { Confirm, ConfirmButton } from "../../ui/form/confirm.js";
import { Notice } from "../../ui/loaded.js";

const WORDS = {
  draining: { on: "Drain", off: "Resume", effect: "It gets no new work, and callers are told to try again." },
  disabled: { on: "Disable", off: "Enable", effect: "It gets no new work, and callers are told not to retry." },
} as const;

type Which = keyof typeof WORDS;

/** A name that is also a group's means the whole group. */
function GroupReach({ group }: { group: string }): JSX.Element | null {
  const size = useRead(AgentService.method.listAgents, { group, pageSize: 1 }, { uncached: true }).data?.totalSize ?? 0;
  return size > 1 ? <Notice tone="warn">This covers all {size} instances of the group.</Notice> : null;
}

interface SwitchProps {
  readonly name: string;
  readonly which: Which;
  /** An operator has set it on exactly this name. */
  readonly isSet: boolean;
  /** The name is a group with no instance. */
  readonly isVacant?: boolean;
}

export function Switch({ name, which, isSet, isVacant }: SwitchProps): JSX.Element {
  const { on, off, effect } = WORDS[which];
  // Fixed when the dialog opens, so that a refresh cannot turn it into its opposite.
  const [asked, setAsked] = useState<boolean>();
  return (
    <>
      <RowButton label={isSet ? off : on} subject={name} onClick={() => setAsked(!isSet)} />
      {asked !== undefined && (
        <Confirm
          label={asked ? on : off}
          subject={name}
          danger={asked}
          method={AgentService.method.setAgentState}
          // A vacant group is gone with its last switch, so a lift that is repeated would not find it.
          request={{ agentName: name, [which]: asked, allowMissing: isVacant || !asked }}
          onClose={() => setAsked(undefined)}
        >
          <p>
            {asked
              ? `${effect} Its live leases are left alone.`
              : "This lifts the switch on this name. It can be given work again, unless something else holds it back."}
          </p>
          {isVacant && asked && <p>It has no instance, so no route is lost now. This holds for those that join it.</p>}
          <GroupReach group={name} />
        </Confirm>
      )}
    </>
  );
}

/** An admin's buttons to drain and disable an agent, and to lift what was set on its name. */
export function Switches({ agent: { name, drainingThrough, disabledThrough } }: { agent: Agent }): JSX.Element | null {
  return useSession().isAdmin ? (
    <>
      <Switch key={`draining ${name}`} name={name} which="draining" isSet={drainingThrough.includes(name)} />
      <Switch key={`disabled ${name}`} name={name} which="disabled" isSet={disabledThrough.includes(name)} />
    </>
  ) : null;
}

/** An admin's button to end the ejections of an agent or a group. */
export function Readmit({ name }: { name: string }): JSX.Element | null {
  return useSession().isAdmin ? (
    <ConfirmButton
      label="Readmit"
      subject={name}
      danger={false}
      method={AgentService.method.readmitAgent}
      request={{ agentName: name }}
    >
      <p>Its ejections end and its failures are forgotten. If it goes on failing, it is ejected again.</p>
      <GroupReach group={name} />
    </ConfirmButton>
  ) : null;
}
