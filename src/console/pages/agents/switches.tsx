import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { AdminService } from "../../../gen/caproute/v1/admin_pb.js";
import { AgentService } from "../../../gen/caproute/v1/agent_pb.js";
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

/**
 * Whether an operator has set a switch on exactly this name: an agent also counts as switched through its group, or
 * because it drains itself. Undefined if that is not known. All rows share the one page that is read.
 */
export function useSwitch(name: string, which: Which): boolean | undefined {
  const { data } = useRead(AdminService.method.listAgentStates, { pageSize: 1_000 });
  const state = data?.agentStates.find(({ agentName }) => agentName === name);
  return state || data?.nextPageToken === "" ? Boolean(state?.[which]) : undefined;
}

/** A name that is also a group's means the whole group. */
function GroupReach({ group }: { group: string }): JSX.Element | null {
  const size = useRead(AgentService.method.listAgents, { group, pageSize: 1 }, { uncached: true }).data?.totalSize ?? 0;
  return size > 1 ? <Notice tone="warn">This covers all {size} instances of the group.</Notice> : null;
}

export function Switch({ name, which, holds }: { name: string; which: Which; holds: boolean }): JSX.Element {
  const { on, off, effect } = WORDS[which];
  const isSet = useSwitch(name, which) ?? holds;
  // Fixed when the dialog opens, so that a refresh cannot turn it into its opposite.
  const [asked, setAsked] = useState<boolean>();
  return (
    <>
      <RowButton label={isSet ? off : on} subject={name} busy={holds && !isSet} onClick={() => setAsked(!isSet)} />
      {asked !== undefined && (
        <Confirm
          label={asked ? on : off}
          subject={name}
          danger={asked}
          method={AgentService.method.setAgentState}
          request={{ agentName: name, [which]: asked }}
          onClose={() => setAsked(undefined)}
        >
          <p>
            {asked
              ? `${effect} Its live leases are left alone.`
              : "This lifts the switch on this name. It can be given work again, unless something else holds it back."}
          </p>
          <GroupReach group={name} />
        </Confirm>
      )}
    </>
  );
}

/** An admin's buttons to drain and disable an agent or a group, and to lift what was set on that name. */
export function Switches(props: { name: string; disabled: boolean; draining: boolean }): JSX.Element | null {
  const { name, disabled, draining } = props;
  return useSession().isAdmin ? (
    <>
      <Switch key={`draining ${name}`} name={name} which="draining" holds={draining} />
      <Switch key={`disabled ${name}`} name={name} which="disabled" holds={disabled} />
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
