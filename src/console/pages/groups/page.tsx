import { Code } from "@connectrpc/connect";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { AgentService } from "../../../gen/caproute/v1/agent_pb.js";
import { hrefOf, type Place } from "../../data/place.js";
import { useRead } from "../../data/use-read.js";
import { Empty, Loaded, Notice } from "../../ui/loaded.js";
import { Page, Stats } from "../../ui/page.js";
import { Ejections } from "./ejections.js";
import { Instances, Versions } from "./instances.js";
import { FailedTasks, Results } from "./results.js";
import { GroupSwitches } from "./switches.js";
import { type Census, useCensus } from "./use-census.js";

export function GroupPage({ path: [stated = ""] }: Place): JSX.Element {
  const name = stated.trim().toLowerCase();
  if (name) return <Group key={name} name={name} />;
  return (
    <Page title="Groups">
      <Empty title="No group is named">
        Choose one in <a href={hrefOf(["agents"])}>Agents</a>, or search for its name.
      </Empty>
    </Page>
  );
}

function Group({ name }: { name: string }): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  const read = useCensus(name, isWhole);
  const record = (
    <a class="button" href={hrefOf(["activity", "decisions"], { agent: name })}>
      Grants and changes
    </a>
  );
  return (
    <Page title={`Group ${name}`} lead={read.data?.description} actions={record}>
      <Loaded query={read}>
        {(census) => (
          <div class="stack">
            {census.size === 0 ? (
              <Vacant name={name} />
            ) : (
              <>
                <Figures census={census} isWhole={isWhole && !read.pending} onWhole={() => setWhole(true)} />
                <div class="columns wide">
                  <GroupSwitches name={name} size={census.size} />
                  <Results name={name} />
                </div>
                <Ejections name={name} census={census} />
                <Versions census={census} />
                <FailedTasks name={name} />
                <Instances name={name} />
              </>
            )}
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Figures({ census, isWhole, onWhole }: { census: Census; isWhole: boolean; onWhole(): void }): JSX.Element {
  const { size, counted } = census;
  const isPart = counted.instances < size;
  const figures = [
    ["In service", counted.inService],
    ["Slots in service", counted.slots],
    ["Slots in use", counted.leases],
    ["Ejected", counted.ejected],
  ] as const;
  const marked = figures.map(([label, value]) => [isPart ? `${label}, at least` : label, value] as const);
  return (
    <>
      <Stats stats={[["Instances", size], ...marked]} />
      {isPart && (
        <Notice>
          The figures, ejections and versions cover only the first {counted.instances.toLocaleString("en")} of{" "}
          {size.toLocaleString("en")} instances, by name.{" "}
          {!isWhole && (
            <button type="button" class="small" onClick={onWhole}>
              Count them all
            </button>
          )}
        </Notice>
      )}
      {isWhole && !isPart && <Notice>All instances are counted, and again every 30 seconds.</Notice>}
    </>
  );
}

/** A switch on a name that is only an agent's would act on that agent, so none is offered then. */
function Vacant({ name }: { name: string }): JSX.Element {
  const read = useRead(AgentService.method.getAgent, { agentName: name });
  if (read.problem?.code === Code.NotFound)
    return (
      <>
        <Notice tone="warn">No agent is in a group of this name now.</Notice>
        <div class="columns wide">
          <GroupSwitches name={name} size={0} />
          <Results name={name} />
        </div>
        <FailedTasks name={name} />
      </>
    );
  return (
    <Loaded query={read}>
      {({ agent: { group = "" } = {} }) => (
        <Notice>
          <a href={hrefOf(["agents", name])}>{name}</a> is an instance of the group{" "}
          <a href={hrefOf(["groups", group])}>{group}</a>.
        </Notice>
      )}
    </Loaded>
  );
}
