import type { JSX } from "preact";
import { useId, useState } from "preact/hooks";
import { readPages } from "../../../sdk/pages.js";
import { entriesOf } from "../../data/entries.js";
import { go, type Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { parseInput } from "../../data/task-input.js";
import { useAction } from "../../data/use-action.js";
import { useExecutors } from "../../data/use-executors.js";
import { useQuery } from "../../data/use-query.js";
import { useRequestId } from "../../data/use-request-id.js";
import { useWorkload } from "../../data/use-workload.js";
import { type Option, SelectField, TextField } from "../../ui/field.js";
import { ProblemNotice } from "../../ui/loaded.js";
import { Page } from "../../ui/page.js";
import { WorkloadPicker } from "../../ui/workload-picker.js";
import { AgentNotice, CHECKING } from "./agent-notice.js";
import { AgentPicker } from "./agent-picker.js";
import { type Resolution, useResolution } from "./use-resolution.js";
import "./new-task.css";

function agentObstacle({ pending, problem, data }: Resolution): string | undefined {
  if (pending) return CHECKING;
  return problem?.message ?? (data?.canStart ? undefined : data?.message);
}

export function NewTaskPage({ query }: Place): JSX.Element {
  const { api } = useSession();
  const workloadId = query.get("workload") ?? "";
  const [requires, setRequires] = useState("");
  const [executor, setExecutor] = useState("");
  const [workflow, setWorkflow] = useState("");
  const [inputText, setInputText] = useState("");
  const executors = useExecutors();
  const workflows = useQuery(
    (call) =>
      readPages(
        (paging) => api.catalog.listWorkflows(paging, call),
        (page) => page.workflows,
      ),
    [],
  );
  const { workload, problem: unfound } = useWorkload(workloadId);
  const requiredCapabilities = workloadId ? (workload ? [workload.requirement] : []) : entriesOf(requires);
  const work = { requiredCapabilities, executor, workflow };
  const lockedAgent = workflows.data?.workflows.find(({ name }) => name === workflow)?.lockedAgent ?? "";
  const locked = lockedAgent !== "";
  const resolution = useResolution(work, locked);
  const { input, error: inputError } = parseInput(inputText);
  const starting = useAction();
  const reasonId = useId();

  // Naming the agent makes it the last used, which a workflow's lock should not.
  const fields = { executor, workflow, agent: locked ? "" : resolution.agent, input };
  // The same form keeps its id, so that a second Start after a lost answer makes no second task.
  const requestId = useRequestId([fields, requiredCapabilities]);
  const noWork = workloadId ? "Loading the workload…" : "Choose a workload, or type what the task requires.";
  const obstacle =
    unfound?.message ??
    agentObstacle(resolution) ??
    (requiredCapabilities.length === 0 ? noWork : undefined) ??
    inputError;

  function start(event: Event): void {
    event.preventDefault();
    if (obstacle !== undefined) return;
    void starting.run(async () => {
      const { task } = await (workloadId
        ? api.catalog.runWorkload({ ...fields, requestId, workloadId })
        : api.tasks.dispatch({ ...fields, requestId, requiredCapabilities }));
      go(["activity", "tasks", task?.taskId ?? ""]);
    });
  }

  const places = executors.data?.executors.map(
    ({ name, remote }): Option => [name, remote ? `${name} (remote)` : name],
  );
  return (
    <Page title="New task" lead="Hand a piece of work to an agent that can run it.">
      <form class="card padded stack task-form" onSubmit={start}>
        <WorkloadPicker
          id={workloadId}
          chosen={workload}
          error={unfound?.message}
          onPick={(id) => go(["new-task"], { workload: id }, { replace: true })}
        />
        {!workloadId && (
          <TextField
            label="Requirements"
            value={requires}
            onValue={setRequires}
            placeholder="tool:github/create_issue"
            help="Several go apart by spaces, so quote one that holds a space. One agent must hold them all."
            code
          />
        )}
        <div class="columns">
          <SelectField
            label="Executor"
            value={executor}
            options={[["", "Anywhere"], ...(places ?? [])]}
            onValue={setExecutor}
            error={executors.problem?.message}
          />
          <SelectField
            label="Workflow"
            value={workflow}
            options={[["", "None"], ...(workflows.data?.workflows.map(({ name }) => name) ?? [])]}
            onValue={setWorkflow}
            error={workflows.problem?.message}
          />
        </div>
        <AgentPicker resolution={resolution} lockedAgent={lockedAgent} />
        <AgentNotice resolution={resolution} work={work} lockedAgent={lockedAgent} />
        <TextField
          label="Input"
          value={inputText}
          onValue={setInputText}
          placeholder="{}"
          help="A JSON object."
          error={inputError}
          rows={4}
          code
        />
        <ProblemNotice problem={starting.problem ?? resolution.unrecorded} />
        <div class="row start">
          <button
            type="submit"
            class="primary"
            disabled={obstacle !== undefined || starting.busy}
            aria-describedby={reasonId}
          >
            Start
          </button>
          <p id={reasonId} class="muted">
            {starting.busy ? "Starting…" : obstacle}
          </p>
        </div>
      </form>
    </Page>
  );
}
