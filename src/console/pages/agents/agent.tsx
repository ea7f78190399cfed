import type { JSX } from "preact";
import { type Agent, AgentSource } from "../../../gen/caproute/v1/agent_pb.js";
import { go, hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { LIVE, useQuery } from "../../data/use-query.js";
import { ConfirmButton } from "../../ui/dialog.js";
import { Loaded, Notice, ProblemNotice } from "../../ui/loaded.js";
import { Meter, Time } from "../../ui/marks.js";
import { Card, Facts, Page } from "../../ui/page.js";
import { Editor } from "./editor.js";
import { Health, Patterns } from "./health.js";
import { Impact } from "./impact.js";
import { Switches } from "./switches.js";

function Delete({ agent: { name, activeLeases, etag } }: { agent: Agent }): JSX.Element {
  const { api } = useSession();
  async function write(): Promise<void> {
    await api.agents.deleteAgent({ agentName: name, force: activeLeases > 0, etag });
    go(["agents"]);
  }
  return (
    <ConfirmButton label="Delete" subject={name} write={write}>
      {activeLeases > 0 && (
        <Notice tone="bad">This revokes its live leases ({activeLeases}). Drain it first to let them finish.</Notice>
      )}
      <Impact change={{ deleteAgents: [name] }} />
    </ConfirmButton>
  );
}

export function AgentView({ name }: { name: string }): JSX.Element {
  const { api, isAdmin } = useSession();
  const query = useQuery((call) => api.agents.getAgent({ agentName: name }, call), [name], LIVE);
  const agent = query.data?.agent;
  const back = <a href={hrefOf(["agents"])}>All agents</a>;
  // Once loaded, the form stays through any failed refresh, since it may hold an edit.
  if (!agent)
    return (
      <Page title={name} lead={back}>
        <Loaded query={query}>{() => null}</Loaded>
      </Page>
    );
  const inCode = agent.source === AgentSource.CODE;
  const actions = isAdmin && (
    <>
      <Switches name={agent.name} disabled={agent.disabled} draining={agent.draining} />
      <Delete agent={agent} />
    </>
  );
  return (
    <Page title={agent.name} lead={back} actions={actions}>
      {!query.problem?.lost && <ProblemNotice problem={query.problem} />}
      <Card>
        <Facts
          facts={{
            Health: <Health agent={agent} />,
            Slots: <Meter used={agent.activeLeases} capacity={agent.capacity ?? 1} />,
            Group: agent.group,
            "Declared by": inCode ? "Its own code" : "An operator",
            "Takes tasks": agent.acceptsTasks ? "Yes" : "No",
            "Went offline": agent.offlineTime && <Time at={agent.offlineTime} />,
            Version: agent.version,
            Endpoint: agent.endpoint,
            Credentials: agent.credentials.join(", "),
          }}
        />
      </Card>
      {isAdmin && !inCode ? (
        <Editor latest={agent} onSaved={query.reload} />
      ) : (
        <Card title="Capabilities" lead={agent.description}>
          <Patterns agent={agent} />
          <p class="muted">
            Read-only: {inCode ? "this agent registers itself, so change them in its code." : "only an admin can edit."}
          </p>
        </Card>
      )}
    </Page>
  );
}
