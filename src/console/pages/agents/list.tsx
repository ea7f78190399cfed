import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Agent } from "../../../gen/caproute/v1/agent_pb.js";
import { go, hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { LIVE, useQuery } from "../../data/use-query.js";
import { AdminButton } from "../../ui/buttons.js";
import { SearchBox } from "../../ui/field.js";
import { Empty } from "../../ui/loaded.js";
import { Meter } from "../../ui/marks.js";
import { Card, Page, Stats } from "../../ui/page.js";
import { PagedTable } from "../../ui/table.js";
import { AddDialog } from "./add-dialog.js";
import { Health, Patterns } from "./health.js";
import { Switches } from "./switches.js";

function Name({ agent: { name, group, description } }: { agent: Agent }): JSX.Element {
  return (
    <>
      <a href={hrefOf(["agents", name])}>{name}</a> {group !== name && <span class="muted">in {group}</span>}
      {description && <p class="muted agent-summary">{description}</p>}
    </>
  );
}

export function AgentList({ search }: { search: string }): JSX.Element {
  const { api, isAdmin } = useSession();
  const [adding, setAdding] = useState(false);
  const totals = useQuery((call) => api.admin.getNamespace({}, call), [], LIVE).data?.namespace;
  const pages = usePages((pageToken, call) => api.agents.listAgents({ query: search, pageToken }, call), [search], {
    ...LIVE,
    delayMs: 120,
  });
  const add = <AdminButton label="Add agent" onClick={() => setAdding(true)} />;
  const find = (q: string): void => go(["agents"], { q }, { replace: true });
  const empty = search ? (
    <Empty title="No agent matches">Search by name, group, description or pattern.</Empty>
  ) : (
    <Empty title="No agents yet">An admin can add one here or apply a fleet file, or an agent can register.</Empty>
  );
  return (
    <Page title="Agents" lead="What each agent declares, and whether it can take work now." actions={add}>
      <Stats
        stats={[
          ["Agents", totals?.agentCount],
          ["Slots in use", totals?.activeLeases],
          ["Waiting", totals?.waiterCount],
        ]}
      />
      <Card flush title="Fleet" actions={<SearchBox label="Search agents" value={search} onValue={find} />}>
        <PagedTable
          label="Agents"
          pages={pages}
          rowsOf={(page) => page.agents}
          keyOf={(agent) => agent.name}
          empty={empty}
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
              cell: (agent) => <Switches name={agent.name} disabled={agent.disabled} draining={agent.draining} />,
            },
          ]}
        />
      </Card>
      {adding && <AddDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}
