import type { JSX } from "preact";
import { AgentService } from "../../../gen/caproute/v1/agent_pb.js";
import { hrefOf } from "../../data/place.js";
import { List } from "../../ui/list.js";
import { Empty } from "../../ui/loaded.js";
import { Meter } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { Table } from "../../ui/table.js";
import { Health, Patterns } from "../agents/health.js";
import type { Census } from "./use-census.js";

const MOST_VERSIONS = 20;

const versionOf = (version: string): JSX.Element =>
  version ? <code>{version}</code> : <span class="muted">Not stated</span>;

export function Instances({ name }: { name: string }): JSX.Element {
  return (
    <List
      label="Instances"
      title="Instances"
      method={AgentService.method.listAgents}
      request={{ group: name }}
      filters={[{ kind: "text", name: "q", label: "Find an instance", placeholder: "Name or pattern" }]}
      rowsOf={({ agents }) => agents}
      keyOf={(agent) => agent.name}
      empty={<Empty title="No instances" />}
      columns={[
        { title: "Instance", cell: (agent) => <a href={hrefOf(["agents", agent.name])}>{agent.name}</a> },
        { title: "Version", cell: ({ version }) => versionOf(version) },
        { title: "Patterns", cell: (agent) => <Patterns agent={agent} most={4} /> },
        {
          title: "Slots",
          kind: "tight",
          cell: ({ activeLeases, capacity = 1 }) => <Meter used={activeLeases} capacity={capacity} />,
        },
        { title: "Health", kind: "tight", cell: (agent) => <Health agent={agent} /> },
      ]}
    />
  );
}

export function Versions({ census: { versions, counted, size } }: { census: Census }): JSX.Element {
  const cuts = [
    counted.instances < size && `Among the first ${counted.instances.toLocaleString("en")} instances only.`,
    versions.length > MOST_VERSIONS && `These are the ${MOST_VERSIONS} commonest of ${versions.length}.`,
  ];
  return (
    <Card flush title="Versions" lead={cuts.filter(Boolean).join(" ")}>
      <Table
        label="Versions"
        rows={versions.slice(0, MOST_VERSIONS)}
        keyOf={([version]) => version}
        empty={null}
        columns={[
          { title: "Version", cell: ([version]) => versionOf(version) },
          { title: "Instances", cell: ([, { instances }]) => instances.toLocaleString("en") },
          { title: "In service", cell: ([, { inService }]) => inService.toLocaleString("en") },
          { title: "Slots in use", cell: ([, { leases }]) => leases.toLocaleString("en") },
          { title: "Ejected", cell: ([, { ejected }]) => ejected.toLocaleString("en") },
        ]}
      />
    </Card>
  );
}
