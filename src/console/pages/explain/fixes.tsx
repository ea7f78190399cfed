import type { JSX } from "preact";
import { type ExplainResponse, ObstacleKind } from "../../../gen/caproute/v1/routing_pb.js";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { Card } from "../../ui/page.js";

export type Respell = (from: string, to: string) => void;

/** The pages on which the obstacles of the agent that a suggestion names can be mended. */
function Places({ agent, answer }: { agent: string; answer: ExplainResponse }): JSX.Element {
  const obstacles = answer.candidates.find((candidate) => candidate.agent === agent)?.obstacles ?? [];
  const has = (wanted: ObstacleKind): boolean => obstacles.some(({ kind }) => kind === wanted);
  return (
    <div class="row">
      {agent ? (
        <a href={hrefOf(["agents", agent])}>Open agent {agent}</a>
      ) : (
        <a href={hrefOf(["agents"])}>Open agents</a>
      )}
      {has(ObstacleKind.NOT_AUTHORIZED) && <a href={hrefOf(["settings", "rules"])}>Open rules</a>}
      {has(ObstacleKind.MISSING_CREDENTIALS) && (
        <a href={hrefOf(["settings", "executors"], { edit: answer.route?.executor })}>
          Open executor {answer.route?.executor}
        </a>
      )}
    </div>
  );
}

export function Fixes({ answer, onRespell }: { answer: ExplainResponse; onRespell: Respell | undefined }): JSX.Element {
  const { isReader } = useSession();
  return (
    <Card title="What would fix it">
      <ul class="fixes stack">
        {answer.suggestions.map(({ message, agent, requirement, respelled }) => (
          <li key={message}>
            <p>{message}</p>
            {respelled && onRespell && (
              <button type="button" class="small" onClick={() => onRespell(requirement, respelled)}>
                Use {respelled}
              </button>
            )}
            {!respelled && isReader && <Places agent={agent} answer={answer} />}
          </li>
        ))}
      </ul>
    </Card>
  );
}
