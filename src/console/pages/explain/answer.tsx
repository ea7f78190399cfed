import { durationMs } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { type ExplainResponse, Outcome, RoutingService } from "../../../gen/caproute/v1/routing_pb.js";
import { usePaged } from "../../data/use-list.js";
import { useRead } from "../../data/use-read.js";
import { Loaded, ProblemNotice } from "../../ui/loaded.js";
import { Candidates } from "./candidates.js";
import { Fixes } from "./fixes.js";
import { Funnel } from "./funnel.js";
import type { Question, Request } from "./question.js";

const PAGE_SIZE = 25;

function Verdict({ answer }: { answer: ExplainResponse }): JSX.Element {
  const { outcome, retryable, selectedAgent, routingReason, retryAfter } = answer;
  const granted = outcome === Outcome.GRANTED;
  const refusal = outcome === Outcome.BUSY ? "Busy" : retryable ? "Unroutable for now" : "Unroutable";
  return (
    <div class={`notice verdict ${granted ? "good" : retryable ? "warn" : "bad"}`} role="status">
      <h2>{granted ? `Granted to ${selectedAgent}` : refusal}</h2>
      <p>{routingReason}</p>
      {retryAfter && <p>Try again in {Math.ceil(durationMs(retryAfter) / 1_000).toLocaleString("en")} s.</p>}
    </div>
  );
}

/** `question` is the same work as it would be typed, for the fixes that change it. */
export function Answer({ request, question }: { request: Request; question?: Question }): JSX.Element {
  const { explain } = RoutingService.method;
  const isEmpty = ({ candidates }: ExplainResponse): boolean => candidates.length === 0;
  const paged = usePaged(explain, { ...request, pageSize: PAGE_SIZE }, isEmpty, "", { delayMs: 200, uncached: true });
  // The suggestions are about the nearest agent, which is on the first page.
  const first = useRead(explain, paged.number > 1 ? { ...request, pageSize: 1 } : undefined);
  if (paged.problem && !paged.problem.lost) return <ProblemNotice problem={paged.problem} />;
  return (
    <Loaded query={paged}>
      {(answer) => (
        <>
          <Verdict answer={answer} />
          <div class="findings">
            <Funnel answer={answer} />
            <Fixes answer={answer} nearest={(first.data ?? answer).candidates[0]} question={question} />
          </div>
          <Candidates paged={paged} answer={answer} />
        </>
      )}
    </Loaded>
  );
}
