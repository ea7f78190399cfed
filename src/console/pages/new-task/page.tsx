import type { JsonObject } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import { useId, useMemo, useState } from "preact/hooks";
import { go, type Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { useAction } from "../../data/use-action.js";
import { useQuery } from "../../data/use-query.js";
import { entriesOf, type Option, SelectField, TextField } from "../../ui/field.js";
import { ProblemNotice } from "../../ui/loaded.js";
import { Page } from "../../ui/page.js";
import { AgentNotice, CHECKING } from "./agent-notice.js";
import { AgentPicker, WorkloadPicker } from "./pickers.js";
import { type Resolution, useResolution } from "./use-resolution.js";
import "./new-task.css";

function parseInput(text: string): { input?: JsonObject; error?: string } {
  try {
    const value: unknown = JSON.parse(text.trim() || "{}");
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return { input: value as JsonObject };
    return { error: "The input must be a JSON object." };
  } catch (error) {
    return { error: `The input is not JSON: ${(error as SyntaxError).message}` };
  }
}

// crypto.randomUUID is missing on a page served over plain HTTP from another machine.
function newRequestId(): string {
  return `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
}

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
  const executors = useQuery((call) => api.catalog.listExecutors({ pageSize: 1_000 }, call), []);
  const workflows = useQuery((call) => api.catalog.listWorkflows({ pageSize: 1_000 }, call), []);
  const found = useQuery(
    async (call) => (workloadId ? (await api.catalog.getWorkload({ workloadId }, call)).workload : undefined),
    [workloadId],
  );
  const workload = found.pending ? undefined : found.data;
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
  const requestId = useMemo(newRequestId, [JSON.stringify([fields, requiredCapabilities])]);
  const noWork = workloadId ? "Loading the workload…" : "Choose a workload, or type what the task requires.";
  const obstacle =
    found.problem?.message ??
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
          error={found.problem?.message}
          onPick={(id) => go(["new-task"], { workload: id }, { replace: true })}
        />
        {!workloadId && (
          <TextField
            label="Requirements"
            value={requires}
            onValue={setRequires}
            placeholder="tool:github/create_issue"
            help="Several go apart by spaces. One agent must hold them all."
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
