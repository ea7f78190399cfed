import type { JSX } from "preact";
import { canonical } from "../../../core/capability/normalise.js";
import { costsIn, entriesOf, lineOf } from "../../data/entries.js";
import type { Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { useExecutors } from "../../data/use-executors.js";
import { CheckField, SelectField, TextField } from "../../ui/field.js";
import { Empty } from "../../ui/loaded.js";
import { Card, Page } from "../../ui/page.js";
import { Answer } from "./answer.js";
import { useQuestion } from "./question.js";
import "./explain.css";

function Asking({ query }: { query: URLSearchParams }): JSX.Element {
  const { principal: own } = useSession();
  const [question, change] = useQuestion(query);
  const { requires, principal, agent, executor, forTask, costs, affinityKey } = question;
  const executors = useExecutors();
  const names = new Set([...(executors.data?.executors.map(({ name }) => name) ?? []), executor].filter(Boolean));
  const requiredCapabilities = entriesOf(requires);
  function respell(from: string, to: string): void {
    const mended = requiredCapabilities.map((entry) => (canonical(entry) === from ? to : entry));
    change({ requires: lineOf(mended) });
  }
  return (
    <>
      <Card>
        <div class="question">
          <TextField
            label="Requirements"
            value={requires}
            onValue={(text) => change({ requires: text })}
            placeholder="tool:github/create_issue"
            code
          />
          <TextField
            label="Principal"
            value={principal}
            onValue={(text) => change({ principal: text })}
            placeholder={own}
          />
          <TextField label="Pin to agent" value={agent} onValue={(text) => change({ agent: text })} placeholder="Any" />
          <SelectField
            label="Executor"
            value={executor}
            options={[["", "Anywhere"], ...names]}
            onValue={(name) => change({ executor: name })}
          />
          <CheckField label="As a task" checked={forTask} onValue={(checked) => change({ forTask: checked })} />
          <TextField
            label="Costs"
            value={costs}
            onValue={(text) => change({ costs: text })}
            placeholder="tokens=4000"
            code
          />
          <TextField
            label="Affinity key"
            value={affinityKey}
            onValue={(text) => change({ affinityKey: text })}
            placeholder="None"
          />
        </div>
      </Card>
      {requiredCapabilities.length > 0 ? (
        <Answer
          request={{
            requiredCapabilities,
            principal: principal.trim(),
            agent: agent.trim(),
            executor,
            forTask,
            costs: costsIn(entriesOf(costs)),
            affinityKey,
          }}
          onRespell={respell}
        />
      ) : (
        <Card>
          <Empty title="Type what the work requires">
            Such as <code>tool:github/create_issue</code>, or several apart by spaces. Put one that holds a space in
            double quotes. Asking reserves nothing.
          </Empty>
        </Card>
      )}
    </>
  );
}

export function ExplainPage({ query }: Place): JSX.Element {
  const taskId = query.get("task_id") ?? "";
  const leaseId = query.get("lease_id") ?? "";
  if (taskId || leaseId)
    return (
      <Page
        title="Explain"
        lead={`The decision on ${taskId ? `task ${taskId}` : `lease ${leaseId}`}, and the agents as they stand now.`}
      >
        <Answer key={taskId + leaseId} request={{ taskId, leaseId }} />
      </Page>
    );
  return (
    <Page title="Explain" lead="Where this work would go now, and why. Share the address to share the question.">
      <Asking query={query} />
    </Page>
  );
}
