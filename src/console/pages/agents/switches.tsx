import type { JSX } from "preact";
import type { Agent } from "../../../gen/caproute/v1/agent_pb.js";
import { useSession } from "../../data/session.js";
import { useQuery } from "../../data/use-query.js";
import { ConfirmButton } from "../../ui/dialog.js";
import { Notice } from "../../ui/loaded.js";
import { Impact } from "./impact.js";

const SWITCHES = [
  { key: "draining", on: "Drain", off: "Resume", effect: "It gets no new work, and callers are told to try again." },
  { key: "disabled", on: "Disable", off: "Enable", effect: "It gets no new work, and callers are told not to retry." },
] as const;

/** A name that is also a group's means the whole group. */
function GroupReach({ group }: { group: string }): JSX.Element | null {
  const { api } = useSession();
  const size = useQuery((call) => api.agents.listAgents({ group, pageSize: 1 }, call), [group]).data?.totalSize ?? 0;
  return size > 1 ? <Notice tone="warn">This covers all {size} instances of its group.</Notice> : null;
}

export function Switches({ agent, onDone }: { agent: Agent; onDone(warnings: readonly string[]): void }): JSX.Element {
  const { api } = useSession();
  return (
    <>
      {SWITCHES.map(({ key, on, off, effect }) => {
        const state = { agentName: agent.name, [key]: !agent[key] };
        const label = agent[key] ? off : on;
        const write = async (): Promise<void> => onDone((await api.agents.setAgentState(state)).warnings);
        // Keyed by the verb, so that a refresh cannot turn an open dialog into its opposite.
        return (
          <ConfirmButton key={label} label={label} subject={agent.name} write={write}>
            <p>{agent[key] ? "It can be given work again." : `${effect} Its live leases are left alone.`}</p>
            {agent.group === agent.name && <GroupReach group={agent.group} />}
            <Impact change={{ fleet: { agentStates: [state] } }} />
          </ConfirmButton>
        );
      })}
    </>
  );
}
