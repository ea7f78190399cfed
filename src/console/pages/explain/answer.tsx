import type { JSX } from "preact";
import { type ExplainResponse, Outcome } from "../../../gen/caproute/v1/routing_pb.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { LIVE } from "../../data/use-query.js";
import { Loaded, ProblemNotice } from "../../ui/loaded.js";
import { Candidates } from "./candidates.js";
import { Fixes, type Respell } from "./fixes.js";
import { Funnel } from "./funnel.js";
import type { Request } from "./question.js";

const PAGE_SIZE = 25;

function Verdict({ answer }: { answer: ExplainResponse }): JSX.Element {
  const { outcome, retryable, selectedAgent, routingReason } = answer;
  const granted = outcome === Outcome.GRANTED;
  const refusal = outcome === Outcome.BUSY ? "Busy" : retryable ? "Unroutable for now" : "Unroutable";
  return (
    <div class={`notice verdict ${granted ? "good" : retryable ? "warn" : "bad"}`} role="status">
      <h2>{granted ? `Granted to ${selectedAgent}` : refusal}</h2>
      <p>{routingReason}</p>
    </div>
  );
}

export function Answer({ request, onRespell }: { request: Request; onRespell?: Respell }): JSX.Element {
  const { api } = useSession();
  const pages = usePages(
    (pageToken, call) => api.routing.explain({ ...request, pageSize: PAGE_SIZE, pageToken }, call),
    [request],
    { ...LIVE, delayMs: 200 },
  );
  if (pages.problem && !pages.problem.lost) return <ProblemNotice problem={pages.problem} />;
  return (
    <Loaded query={pages}>
      {(answer) => (
        <>
          <Verdict answer={answer} />
          <div class="findings">
            <Funnel answer={answer} />
            {answer.suggestions.length > 0 && <Fixes answer={answer} onRespell={onRespell} />}
          </div>
          <Candidates pages={pages} answer={answer} />
        </>
      )}
    </Loaded>
  );
}
