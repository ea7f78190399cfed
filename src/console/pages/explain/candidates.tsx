import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { type Candidate, type ExplainResponse, Gate, ObstacleKind } from "../../../gen/caproute/v1/routing_pb.js";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import type { Paged } from "../../data/use-list.js";
import { Pager } from "../../ui/list.js";
import { Empty } from "../../ui/loaded.js";
import { Badge, Chips, Meter, wordsOf } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { Table } from "../../ui/table.js";
import { Controls, fixesFor } from "./fixes.js";

/** These hold only while a nearer agent could take the work, so the suggestions seldom name them. */
const FIXED_IN_ROW = [ObstacleKind.EJECTED, ObstacleKind.TIER_NOT_REACHED];

function Obstacles({ candidate, answer }: { candidate: Candidate; answer: ExplainResponse }): JSX.Element {
  const { route, preference, selectedAgent } = answer;
  if (candidate.obstacles.length === 0)
    return <Badge tone="good">{candidate.agent === selectedAgent ? "selected" : "could take it"}</Badge>;
  return (
    <ul class="obstacles">
      {candidate.obstacles.map((it) => (
        <li key={`${it.kind} ${it.capability} ${it.quota} ${it.kind === ObstacleKind.NOT_AUTHORIZED && it.detail}`}>
          <Badge tone={it.gate >= Gate.AVAILABLE && it.kind !== ObstacleKind.DISABLED ? "warn" : "bad"}>
            {wordsOf(ObstacleKind[it.kind] ?? "other")}
          </Badge>{" "}
          {it.detail}
          {route && FIXED_IN_ROW.includes(it.kind) && (
            <Controls fixes={fixesFor(it, { route, preference, candidate })} route={route} />
          )}
        </li>
      ))}
    </ul>
  );
}

function orderWords({ preference, route }: ExplainResponse): string {
  return [
    route?.preferredAgents.length && "The request's preferred agents rank first.",
    preference && `Preference ${preference} sets the tiers.`,
    route?.affinityKey && `Affinity key "${route.affinityKey}" orders those that suit equally well.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function Candidates({ paged, answer }: { paged: Paged<unknown>; answer: ExplainResponse }): JSX.Element {
  const { isReader } = useSession();
  const box = useRef<HTMLDivElement>(null);
  const link = (section: string, name: string) => (isReader ? <a href={hrefOf([section, name])}>{name}</a> : name);
  return (
    <Card title="Agents, nearest first" lead={orderWords(answer)} flush>
      <div class="list" ref={box} tabIndex={-1}>
        <Table
          label="Candidates"
          rows={answer.candidates}
          keyOf={({ agent }) => agent}
          empty={
            <Empty title="No agent to show">
              {answer.hiddenCount > 0
                ? "Ask an admin for a rule that lets you use one."
                : answer.route?.agent
                  ? `No agent or group is named ${answer.route.agent}.`
                  : "This namespace has none yet."}
            </Empty>
          }
          columns={[
            {
              title: "Agent",
              cell: ({ agent, group }) => (
                <>
                  {link("agents", agent)}
                  {group !== agent && <div class="muted">in {link("groups", group)}</div>}
                </>
              ),
            },
            { title: "Obstacles", cell: (candidate) => <Obstacles candidate={candidate} answer={answer} /> },
            {
              title: "Matched",
              cell: ({ matchedCapabilities }) => {
                const patterns = [...new Set(matchedCapabilities)].filter(Boolean);
                return patterns.length > 0 && <Chips items={patterns} most={4} />;
              },
            },
            answer.preference !== "" && { title: "Tier", kind: "tight", cell: ({ tier }) => tier || "none" },
            { title: "Load", kind: "tight", cell: (it) => <Meter used={it.activeLeases} capacity={it.capacity} /> },
          ]}
        />
        <Pager paged={paged} total={answer.consideredCount - answer.hiddenCount} onTurn={() => box.current?.focus()} />
      </div>
    </Card>
  );
}
