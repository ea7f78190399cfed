// Explain for work that is named and not typed: what was asked, the decision as it was made, and then today's answer.
import type { Timestamp } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError } from "@connectrpc/connect";
import type { JSX } from "preact";
import { type ExplainResponse, LeaseState, Outcome, type Route } from "../../../gen/caproute/v1/routing_pb.js";
import { TaskService, TaskState } from "../../../gen/caproute/v1/task_pb.js";
import type { Api } from "../../data/api.js";
import { costEntries, labelEntries, lineOf } from "../../data/entries.js";
import { hrefOf } from "../../data/place.js";
import { useReads } from "../../data/use-read.js";
import { Loaded } from "../../ui/loaded.js";
import { Chips, Time } from "../../ui/marks.js";
import { Card, Facts } from "../../ui/page.js";
import { Answer } from "./answer.js";
import { canBeTyped, type Question, queryOf, questionOf } from "./question.js";

export type Name = { readonly [Id in "taskId" | "leaseId" | "decisionId"]?: string };

type Verdict = Pick<ExplainResponse, "outcome" | "selectedAgent" | "routingReason">;

interface Work {
  readonly route?: Route;
  readonly labels?: Record<string, string>;
  readonly priority?: number;
  readonly taskId?: string;
  readonly createTime?: Timestamp;
  /** Unset while it waits for its decision. */
  readonly made?: Verdict;
  readonly holdsSlot?: boolean;
}

async function find({ taskId, leaseId, decisionId }: Name, api: Api, call: { signal: AbortSignal }): Promise<Work> {
  if (taskId) {
    const { task } = await api.tasks.getTask({ taskId }, call);
    const made =
      task?.state === TaskState.QUEUED ? undefined : await api.routing.explain({ taskId, pageSize: 1 }, call);
    return { ...task, made, holdsSlot: task?.state === TaskState.RUNNING };
  }
  if (leaseId) {
    const { lease } = await api.routing.getLease({ leaseId }, call);
    const made = lease && { ...lease, outcome: Outcome.GRANTED };
    return { ...lease, made, holdsSlot: lease?.state === LeaseState.ACTIVE };
  }
  const [decision] = (await api.audit.listDecisions({ decisionId }, call)).decisions;
  if (!decision?.route) throw new ConnectError("The record no longer holds this grant or refusal.", Code.NotFound);
  return { ...decision, made: decision };
}

function chips(items: readonly string[]): JSX.Element | false {
  return items.length > 0 && <Chips items={items} most={8} />;
}

/** The same work as a new question, if it can be typed. */
export function questionFor({ route, labels, priority }: Work): Question | undefined {
  if (!route || !canBeTyped(route)) return undefined;
  const terms = { labels: lineOf(labelEntries(labels)), priority: priority ? String(priority) : "" };
  return { ...questionOf(new URLSearchParams(), route), ...terms };
}

export function Asked(work: Work): JSX.Element | null {
  const { route, labels, priority, taskId, createTime } = work;
  if (!route) return null;
  // Typed, so that a field that is added to Route must be shown.
  const shown = {
    principal: ["Principal", route.principal === "*" ? "anyone" : route.principal],
    forTask: ["Sent as", route.forTask ? "a task" : "a lease call"],
    agent: ["Pinned to", route.agent],
    executor: ["Executor", route.executor],
    preferredAgents: ["Preferred", chips(route.preferredAgents)],
    excludedAgents: ["Excluded", chips(route.excludedAgents)],
    costs: ["Costs", chips(costEntries(route.costs))],
    affinityKey: ["Affinity key", route.affinityKey],
    chain: ["Delegated by", route.chain.map(({ group }) => group).join(" → ")],
    parentLeaseId: ["Parent lease", route.parentLeaseId],
  } satisfies Record<Exclude<keyof Route, `$${string}` | "requiredCapabilities">, unknown>;
  const question = questionFor(work);
  const actions = (
    <>
      {question && (
        <a class="button small" href={hrefOf(["explain"], queryOf(question))}>
          Edit as a new question
        </a>
      )}
      {taskId && (
        <a class="button small" href={hrefOf(["activity", "tasks", taskId])}>
          Open the task
        </a>
      )}
    </>
  );
  return (
    <Card title="What was asked" actions={actions}>
      <Chips items={route.requiredCapabilities} most={8} />
      <Facts
        facts={{
          ...Object.fromEntries(Object.values(shown)),
          Labels: chips(labelEntries(labels)),
          Priority: priority ? String(priority) : "",
          When: createTime && <Time at={createTime} />,
        }}
      />
    </Card>
  );
}

function AsMade({ outcome, selectedAgent, routingReason }: Verdict): JSX.Element {
  const [tone, words] =
    outcome === Outcome.GRANTED
      ? ["good", `granted to ${selectedAgent}`]
      : outcome === Outcome.BUSY
        ? ["warn", "refused as busy"]
        : ["bad", "refused as unroutable"];
  return (
    <section class="stack" aria-labelledby="as-made">
      <h2 id="as-made">The decision as it was made</h2>
      <div class={`notice verdict ${tone}`}>
        <strong>It was {words}</strong>
        <p>{routingReason}</p>
      </div>
    </section>
  );
}

export function NamedWork({ name }: { name: Name }): JSX.Element {
  // Only a task's decision can change.
  const read = useReads(name.taskId ? [TaskService.method.getTask] : [], name, (api, call) => find(name, api, call));
  return (
    <Loaded query={read}>
      {(work) => (
        <div class="stack">
          <Asked {...work} />
          {work.made && <AsMade {...work.made} />}
          <section class="stack" aria-labelledby="today">
            <div>
              <h2 id="today">{work.made ? "If the same work were sent now" : "Why it waits"}</h2>
              {work.holdsSlot && <p class="muted">The slot that it holds counts as taken.</p>}
            </div>
            <Answer request={{ ...name, decideAgain: work.made !== undefined }} question={questionFor(work)} />
          </section>
        </div>
      )}
    </Loaded>
  );
}
