// What keeps work from an agent, where its own switches do not tell.
import type { JSX } from "preact";
import type { Agent } from "../../../gen/caproute/v1/agent_pb.js";
import { hrefOf } from "../../data/place.js";
import { Notice } from "../../ui/loaded.js";
import { Chips, Time } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { Table } from "../../ui/table.js";
import { Readmit } from "./switches.js";

export function HeldBy({ agent }: { agent: Agent }): JSX.Element {
  const { name, group, selfDraining } = agent;
  const shared = (["disabled", "draining"] as const).filter((which) => agent[`${which}Through`].includes(group));
  return (
    <>
      {shared.length > 0 && group !== name && (
        <Notice tone="warn">
          Its whole group is {shared.join(" and ")}. That is lifted on the page of{" "}
          <a href={hrefOf(["groups", group])}>{group}</a>.
        </Notice>
      )}
      {selfDraining && <Notice tone="warn">It is draining itself, which only its own code can end.</Notice>}
    </>
  );
}

export function Ejections({ agent: { name, ejections } }: { agent: Agent }): JSX.Element | null {
  if (ejections.length === 0) return null;
  return (
    <Card
      flush
      title="Ejections"
      lead="It is passed over for this work, because it keeps failing where its peers do not."
      actions={<Readmit name={name} />}
    >
      <Table
        label="Ejections"
        rows={ejections}
        keyOf={({ capabilities, caller }) => JSON.stringify([capabilities, caller])}
        empty={null}
        columns={[
          { title: "Work", cell: ({ capabilities }) => <Chips items={capabilities} most={6} /> },
          { title: "From", cell: ({ caller }) => caller || "anyone" },
          { title: "Evidence", cell: ({ evidence }) => evidence },
          { title: "Since", kind: "tight", cell: ({ startTime }) => <Time at={startTime} /> },
          { title: "Next trial", kind: "tight", cell: ({ trialTime }) => <Time at={trialTime} /> },
        ]}
      />
    </Card>
  );
}
