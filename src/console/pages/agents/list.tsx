import type { JSX } from "preact";
import { AdminService } from "../../../gen/caproute/v1/admin_pb.js";
import { type Agent, AgentService } from "../../../gen/caproute/v1/agent_pb.js";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { useRead } from "../../data/use-read.js";
import { AdminButton } from "../../ui/buttons.js";
import { useEditing } from "../../ui/form/use-editing.js";
import { List } from "../../ui/list.js";
import { Empty, Notice } from "../../ui/loaded.js";
import { Meter } from "../../ui/marks.js";
import { Page, Stats } from "../../ui/page.js";
import { Editor } from "./editor.js";
import { Health, Patterns } from "./health.js";
import { Readmit, Switches } from "./switches.js";

function Name({ agent: { name, group, description } }: { agent: Agent }): JSX.Element {
  return (
    <>
      <a href={hrefOf(["agents", name])}>{name}</a>{" "}
      {group !== name && (
        <span class="muted">
          in <a href={hrefOf(["groups", group])}>{group}</a>
        </span>
      )}
      {description && <p class="muted agent-summary">{description}</p>}
    </>
  );
}

export function AgentList(): JSX.Element {
  const { isAdmin } = useSession();
  const { isOpen, name, add, close } = useEditing();
  const totals = useRead(AdminService.method.getNamespace, {}).data?.namespace;
  return (
    <Page
      title="Agents"
      lead="What each agent declares, and whether it can take work now."
      actions={<AdminButton label="Add agent" onClick={add} />}
    >
      {isOpen && (isAdmin ? <Editor name={name} onClose={close} /> : <Notice>Only an admin can change agents.</Notice>)}
      <Stats
        stats={[
          ["Agents", totals?.agentCount],
          ["Slots in use", totals?.activeLeases],
          ["Waiting", totals?.waiterCount],
        ]}
      />
      <List
        label="Agents"
        method={AgentService.method.listAgents}
        filters={[
          { kind: "text", name: "q", label: "Search agents", placeholder: "Name, description or capability" },
          { kind: "text", name: "group", label: "In group" },
        ]}
        rowsOf={(page) => page.agents}
        keyOf={(agent) => agent.name}
        empty={
          <Empty title="No agents yet">
            An admin can add one here or apply a fleet file, or an agent can register.
          </Empty>
        }
        noMatch="Search by name, group, description, pattern or a capability that a pattern covers."
        columns={[
          { title: "Agent", cell: (agent) => <Name agent={agent} /> },
          { title: "Patterns", cell: (agent) => <Patterns agent={agent} most={6} /> },
          {
            title: "Slots",
            kind: "tight",
            cell: (agent) => <Meter used={agent.activeLeases} capacity={agent.capacity ?? 1} />,
          },
          { title: "Health", kind: "tight", cell: (agent) => <Health agent={agent} /> },
          isAdmin && {
            title: "Actions",
            kind: "actions",
            cell: (agent) => (
              <>
                {agent.ejections.length > 0 && <Readmit name={agent.name} />}
                <Switches agent={agent} />
              </>
            ),
          },
        ]}
      />
    </Page>
  );
}
