import { Code } from "@connectrpc/connect";
import type { JSX } from "preact";
import { type Agent, AgentService, AgentSource } from "../../../gen/caproute/v1/agent_pb.js";
import { go, hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { useRead } from "../../data/use-read.js";
import { ConfirmButton } from "../../ui/form/confirm.js";
import { Loaded, Notice, ProblemNotice } from "../../ui/loaded.js";
import { Meter, Time } from "../../ui/marks.js";
import { Card, Facts, Page } from "../../ui/page.js";
import { Editor } from "./editor.js";
import { Health, Patterns } from "./health.js";
import { Ejections, HeldBy } from "./holds.js";
import { Switches } from "./switches.js";

function Actions({ agent }: { agent: Agent }): JSX.Element {
  const { name, activeLeases, etag } = agent;
  return (
    <>
      <Switches agent={agent} />
      <ConfirmButton
        label="Delete"
        subject={name}
        method={AgentService.method.deleteAgent}
        request={{ agentName: name, force: activeLeases > 0, etag }}
        onDone={() => go(["agents"])}
      >
        {activeLeases > 0 && (
          <Notice tone="bad">This revokes its live leases ({activeLeases}). Drain it first to let them finish.</Notice>
        )}
      </ConfirmButton>
    </>
  );
}

function Standing({ agent }: { agent: Agent }): JSX.Element {
  return (
    <>
      <HeldBy agent={agent} />
      <Card>
        <Facts
          facts={{
            Health: <Health agent={agent} />,
            Slots: <Meter used={agent.activeLeases} capacity={agent.capacity ?? 1} />,
            Group: <a href={hrefOf(["groups", agent.group])}>{agent.group}</a>,
            "Declared by": agent.source === AgentSource.CODE ? "Its own code" : "An operator",
            "Takes tasks": agent.acceptsTasks ? "Yes" : "No",
            "Went offline": agent.offlineTime && <Time at={agent.offlineTime} />,
            Version: agent.version,
            Endpoint: agent.endpoint,
            Credentials: agent.credentials.join(", "),
          }}
        />
      </Card>
      <Ejections agent={agent} />
    </>
  );
}

export function AgentView({ name }: { name: string }): JSX.Element {
  const { isAdmin } = useSession();
  const read = useRead(AgentService.method.getAgent, { agentName: name });
  const agent = read.data?.agent;
  const back = <a href={hrefOf(["agents"])}>All agents</a>;
  // Once loaded, the form stays through any failed refresh, since it may hold an edit.
  if (!agent)
    return (
      <Page title={name} lead={back}>
        <Loaded query={read}>{() => null}</Loaded>
      </Page>
    );
  const isGone = read.problem?.code === Code.NotFound;
  const inCode = agent.source === AgentSource.CODE;
  return (
    <Page title={agent.name} lead={back} actions={isAdmin && !isGone && <Actions agent={agent} />}>
      {!read.problem?.lost && <ProblemNotice problem={read.problem} />}
      {!isGone && <Standing agent={agent} />}
      {isAdmin && !inCode ? (
        <Editor name={agent.name} />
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
