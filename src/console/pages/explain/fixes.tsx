import type { JSX } from "preact";
import { AgentService, AgentSource } from "../../../gen/caproute/v1/agent_pb.js";
import {
  type Candidate,
  type ExplainResponse,
  type Obstacle,
  ObstacleKind,
  type Route,
} from "../../../gen/caproute/v1/routing_pb.js";
import { go, hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { useRead } from "../../data/use-read.js";
import { Card } from "../../ui/page.js";
import { Readmit, Switch } from "../agents/switches.js";
import { canBeTyped, type Question, queryWith } from "./question.js";
import { type Case, type Fix, ownFixes, REMEDIES } from "./remedies.js";

export function fixesFor(obstacle: Obstacle, of: Case): Fix[] {
  // A newer server may know of more kinds than this tab.
  return REMEDIES[ObstacleKind[obstacle.kind] as keyof typeof REMEDIES]?.(obstacle, of) ?? [];
}

interface Asked {
  readonly route: Route;
  /** Unset for work that cannot be typed. */
  readonly question?: Question | undefined;
}

function Control({ fix, route, question }: Asked & { fix: Fix }): JSX.Element | false {
  const { isReader } = useSession();
  switch (fix.by) {
    case "form":
    case "page":
      return (
        <a class={fix.by === "form" ? "button small" : undefined} href={fix.href}>
          {fix.label}
        </a>
      );
    case "question":
      // Only an admin or a viewer may ask about a route that no request could state.
      return (
        Boolean(question || isReader || canBeTyped({ ...route, ...fix.change })) && (
          <button type="button" class="small" onClick={() => go(["explain"], queryWith(fix.change, route, question))}>
            {fix.label}
          </button>
        )
      );
    case "switch":
      return <Switch name={fix.name} which={fix.which} isSet />;
    case "readmitting":
      return <Readmit name={fix.name} />;
    case "others":
      return <p class="muted">{fix.label}</p>;
  }
}

/** Those of the fixes that this role can use, each once. */
export function Controls({ fixes, ...asked }: Asked & { fixes: readonly Fix[] }): JSX.Element {
  const { isAdmin, isReader } = useSession();
  const may = { question: true, others: true, page: isReader, form: isAdmin, switch: isAdmin, readmitting: isAdmin };
  // Keyed by the subject too, so that a refresh cannot turn an open dialog on another agent.
  const keyed = new Map(fixes.map((fix) => [`${fix.label} ${"name" in fix && fix.name}`, fix]));
  return (
    <div class="row fix-controls">
      {[...keyed].map(([key, fix]) => may[fix.by] && <Control key={key} fix={fix} {...asked} />)}
    </div>
  );
}

interface Props {
  readonly answer: ExplainResponse;
  readonly nearest: Candidate | undefined;
  readonly question: Asked["question"];
}

export function Fixes({ answer: { suggestions, route, preference }, nearest, question }: Props): JSX.Element | null {
  const { isAdmin, isReader } = useSession();
  const named = suggestions.find(({ agent }) => agent)?.agent;
  const read = useRead(AgentService.method.getAgent, isReader && named ? { agentName: named } : undefined);
  if (!route || suggestions.length === 0) return null;
  function agentFixes(agent: string): Fix[] {
    if (!route || nearest?.agent !== agent || read.pending) return [];
    const of = { route, preference, candidate: nearest, inCode: read.data?.agent?.source === AgentSource.CODE };
    const page: Fix = { by: "page", label: `Open agent ${agent}`, href: hrefOf(["agents", agent]) };
    return [...nearest.obstacles.flatMap((obstacle) => fixesFor(obstacle, of)), page];
  }
  return (
    <Card title="What would fix it" lead={!isAdmin && "Only an admin can change agents, rules and quotas."}>
      <ul class="fixes stack">
        {suggestions.map((it) => (
          <li key={`${it.agent} ${it.requirement} ${it.capability}`}>
            <p>{it.message}</p>
            <Controls fixes={[...ownFixes(it, route), ...agentFixes(it.agent)]} route={route} question={question} />
          </li>
        ))}
      </ul>
    </Card>
  );
}
