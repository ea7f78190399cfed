import type { JSX } from "preact";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { Chips, Time } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { Table } from "../../ui/table.js";
import { Readmit } from "../agents/switches.js";
import type { Census } from "./use-census.js";

const MOST = 20;

export function Ejections({ name, census }: { name: string; census: Census }): JSX.Element {
  const { isAdmin } = useSession();
  const { ejections, counted, size } = census;
  const isPart = counted.instances < size;
  const lead = [
    ejections.length > 0 ? "These instances are passed over for work that they keep failing at." : "None is ejected.",
    isPart && `Only the first ${counted.instances.toLocaleString("en")} instances were looked at.`,
    ejections.length > MOST && `These are the first ${MOST} of ${ejections.length.toLocaleString("en")}.`,
  ];
  return (
    <Card
      flush
      title="Ejections"
      lead={lead.filter(Boolean).join(" ")}
      actions={
        isAdmin &&
        (isPart || ejections.length > 0) && (
          <>
            <span class="muted">The whole group</span>
            <Readmit name={name} />
          </>
        )
      }
    >
      <Table
        label="Ejections"
        rows={ejections.slice(0, MOST)}
        keyOf={({ agent, capabilities, caller }) => JSON.stringify([agent, capabilities, caller])}
        empty={null}
        columns={[
          { title: "Instance", cell: ({ agent }) => <a href={hrefOf(["agents", agent])}>{agent}</a> },
          {
            title: "From",
            cell: ({ capabilities, caller, evidence }) => (
              <>
                <Chips items={capabilities} most={4} /> {caller && `for ${caller} only`}
                <p class="muted">{evidence}</p>
              </>
            ),
          },
          { title: "Since", kind: "tight", cell: ({ startTime }) => <Time at={startTime} /> },
          { title: "Next trial", kind: "tight", cell: ({ trialTime }) => <Time at={trialTime} /> },
          // An instance with the group's name cannot be readmitted alone.
          isAdmin && {
            title: "Actions",
            kind: "actions",
            cell: ({ agent }) => agent !== name && <Readmit name={agent} />,
          },
        ]}
      />
    </Card>
  );
}
