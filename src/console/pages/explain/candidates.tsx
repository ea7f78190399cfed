import type { JSX } from "preact";
import { type Candidate, type ExplainResponse, Gate, ObstacleKind } from "../../../gen/caproute/v1/routing_pb.js";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import type { Pages } from "../../data/use-pages.js";
import { Empty } from "../../ui/loaded.js";
import { Badge, Chips, Meter, wordsOf } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { PagedTable } from "../../ui/table.js";

function Obstacles({ candidate, selected }: { candidate: Candidate; selected: boolean }): JSX.Element {
  if (candidate.obstacles.length === 0) return <Badge tone="good">{selected ? "selected" : "could take it"}</Badge>;
  return (
    <ul class="obstacles">
      {candidate.obstacles.map(({ kind, gate, capability, detail }) => (
        <li key={`${kind} ${capability} ${detail}`}>
          <Badge tone={gate >= Gate.AVAILABLE ? "warn" : "bad"}>{wordsOf(ObstacleKind[kind])}</Badge> {detail}
        </li>
      ))}
    </ul>
  );
}

export function Candidates({ pages, answer }: { pages: Pages<ExplainResponse>; answer: ExplainResponse }): JSX.Element {
  const { isReader } = useSession();
  return (
    <Card title="Agents, nearest first" flush>
      <PagedTable
        label="Candidates"
        pages={pages}
        rowsOf={(page): readonly Candidate[] => page.candidates}
        keyOf={({ agent }) => agent}
        empty={
          <Empty title="No agent to show">
            {answer.hiddenCount > 0 ? "Ask an admin for a rule that lets you use one." : "This namespace has none yet."}
          </Empty>
        }
        columns={[
          { title: "Agent", cell: ({ agent }) => (isReader ? <a href={hrefOf(["agents", agent])}>{agent}</a> : agent) },
          {
            title: "Obstacles",
            cell: (candidate) => (
              <Obstacles candidate={candidate} selected={candidate.agent === answer.selectedAgent} />
            ),
          },
          {
            title: "Matched",
            cell: ({ matchedCapabilities }) => {
              const patterns = [...new Set(matchedCapabilities)].filter(Boolean);
              return patterns.length > 0 && <Chips items={patterns} />;
            },
          },
          { title: "Load", kind: "tight", cell: (it) => <Meter used={it.activeLeases} capacity={it.capacity} /> },
        ]}
      />
    </Card>
  );
}
