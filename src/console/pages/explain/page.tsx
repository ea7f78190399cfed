import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { RoutingService } from "../../../gen/caproute/v1/routing_pb.js";
import { entriesOf } from "../../data/entries.js";
import { amend, type Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { useRead } from "../../data/use-read.js";
import { CheckField, TextField } from "../../ui/field.js";
import { Empty, Loaded, Notice } from "../../ui/loaded.js";
import { Card, Page } from "../../ui/page.js";
import { ExecutorPicker } from "../../ui/pickers.js";
import { Answer } from "./answer.js";
import { Asked, NamedWork, questionFor } from "./named.js";
import { canBeTyped, type Field, flawsOf, requestOf, routeIn, useQuestion } from "./question.js";
import "./explain.css";

type Labelled = readonly [label: string, placeholder: string];

/** The fields that are not in the form's first line. */
const MORE = {
  excludedAgents: ["Exclude", "Agents or groups"],
  preferredAgents: ["Prefer", "Agents or groups"],
  costs: ["Costs", "tokens=4000"],
  labels: ["Labels", "team=shop"],
  affinityKey: ["Affinity key", "None"],
  priority: ["Priority", "0"],
  maxWait: ["Can wait, in seconds", "As by default"],
  parentLeaseId: ["Parent lease", "None"],
} satisfies Record<Exclude<Field, "requiredCapabilities" | "principal" | "agent" | "executor" | "forTask">, Labelled>;

function Asking({ query }: Pick<Place, "query">): JSX.Element {
  const { principal: own } = useSession();
  const [question, change] = useQuestion(query);
  const requirements = entriesOf(question.requiredCapabilities);
  const flaws = flawsOf(question);
  const more = Object.keys(MORE) as (keyof typeof MORE)[];
  const details = useRef<HTMLDetailsElement>(null);
  const usesMore = more.some((field) => question[field]);
  useLayoutEffect(() => {
    if (usesMore && details.current) details.current.open = true;
  }, [usesMore]);
  const bind = (field: Field) => ({
    value: question[field],
    error: flaws[field],
    onValue: (text: string) => change({ [field]: text }),
  });
  return (
    <>
      <Card>
        <div class="question">
          <TextField
            label="Requirements"
            placeholder="tool:github/create_issue"
            code
            {...bind("requiredCapabilities")}
          />
          <TextField label="Principal" placeholder={own} {...bind("principal")} />
          <TextField label="Pin to agent" placeholder="Any" {...bind("agent")} />
          <ExecutorPicker {...bind("executor")} />
          <CheckField
            label="As a task"
            checked={question.forTask === "1"}
            onValue={(checked) => change({ forTask: checked ? "1" : "" })}
          />
        </div>
        <details ref={details}>
          <summary>Exclusions, costs, labels and more</summary>
          <div class="question-more">
            {more.map((field) => (
              <TextField key={field} label={MORE[field][0]} placeholder={MORE[field][1]} {...bind(field)} />
            ))}
          </div>
        </details>
      </Card>
      {requirements.length === 0 ? (
        <Card>
          <Empty title="Type what the work requires">
            Such as <code>tool:github/create_issue</code>, or several apart by spaces. Put one that holds a space in
            double quotes. Asking reserves nothing.
          </Empty>
        </Card>
      ) : (
        Object.keys(flaws).length === 0 && <Answer request={requestOf(question)} question={question} />
      )}
    </>
  );
}

/** Work that is not named by a lasting id: typed, or carried whole by the address. */
function Described({ query }: Pick<Place, "query">): JSX.Element {
  const route = routeIn(query);
  if (!route || canBeTyped(route)) return <Asking query={query} />;
  return (
    <>
      <Asked route={route} />
      <Answer request={{ route }} />
    </>
  );
}

/** Once it has left the queue, the address is left with its question. */
function Waiting({ waiterId }: { waiterId: string }): JSX.Element {
  const read = useRead(RoutingService.method.listWaiters, { waiterId });
  const hasLeft = read.data?.waiters.length === 0;
  useEffect(() => {
    if (hasLeft) amend({ waiter_id: "", left: "1" }, { replace: true });
  }, [hasLeft]);
  return (
    <Loaded query={read}>
      {({ waiters: [waiter] }) =>
        waiter && (
          <>
            <Asked {...waiter} />
            <Answer request={{ waiterId }} question={questionFor(waiter)} />
          </>
        )
      }
    </Loaded>
  );
}

const IDS = [
  ["decision_id", "decisionId", "Decision"],
  ["task_id", "taskId", "Task"],
  ["lease_id", "leaseId", "Lease"],
  ["waiter_id", "waiterId", "Waiter"],
] as const;

export function ExplainPage({ query }: Place): JSX.Element {
  const [parameter, field, noun] = IDS.find(([name]) => query.get(name)) ?? [];
  const id = parameter && query.get(parameter);
  if (!id || !field)
    return (
      <Page title="Explain" lead="Where this work would go now, and why. Share the address to share the question.">
        {query.has("left") && (
          <Notice tone="warn">This call no longer waits. Below is the answer if it were sent again now.</Notice>
        )}
        <Described query={query} />
      </Page>
    );
  return (
    <Page key={id} title="Explain" lead={`${noun} ${id}`}>
      {field === "waiterId" ? <Waiting waiterId={id} /> : <NamedWork name={{ [field]: id }} />}
    </Page>
  );
}
