import type { MessageInitShape } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import {
  type ExplainRequestSchema,
  type ExplainResponse,
  Outcome,
  type Route,
} from "../../../gen/caproute/v1/routing_pb.js";
import { costEntries, lineOf } from "../../data/entries.js";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { LIVE } from "../../data/use-query.js";
import { Loaded, ProblemNotice } from "../../ui/loaded.js";
import { Chips } from "../../ui/marks.js";
import { Card, Facts } from "../../ui/page.js";
import { Candidates } from "./candidates.js";
import { Fixes, type Respell } from "./fixes.js";
import { Funnel } from "./funnel.js";
import { queryOf } from "./question.js";

const PAGE_SIZE = 25;

type Request = Exclude<MessageInitShape<typeof ExplainRequestSchema>, { $typeName: string }>;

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

function Asked({ route, taskId }: { route: Route; taskId: string | undefined }): JSX.Element {
  const { requiredCapabilities, principal, agent, executor, affinityKey } = route;
  const costs = lineOf(costEntries(route.costs));
  const question = {
    requires: lineOf(requiredCapabilities),
    principal,
    agent,
    executor,
    forTask: Boolean(taskId),
    costs,
    affinityKey,
  };
  return (
    <Card>
      <Facts
        facts={{
          Requirements: <Chips items={requiredCapabilities} />,
          Principal: principal,
          "Pinned to": agent,
          Executor: executor,
          Costs: costs,
          "Affinity key": affinityKey,
          Preferred: route.preferredAgents.join(", "),
          Excluded: route.excludedAgents.join(", "),
          "Delegated by": route.chain.map(({ group }) => group).join(" → "),
        }}
      />
      <div class="row">
        <a class="button small" href={hrefOf(["explain"], queryOf(question))}>
          Edit as a new question
        </a>
        {taskId && (
          <a class="button small" href={hrefOf(["activity", "tasks", taskId])}>
            Open the task
          </a>
        )}
      </div>
    </Card>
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
          {(request.taskId || request.leaseId) && answer.route && (
            <Asked route={answer.route} taskId={request.taskId} />
          )}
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
