import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { CatalogService } from "../../../gen/caproute/v1/catalog_pb.js";
import { readPages } from "../../../sdk/pages.js";
import { entriesOf } from "../../data/entries.js";
import { useExecutors } from "../../data/use-executors.js";
import { useReads } from "../../data/use-read.js";
import { useWorkload } from "../../data/use-workload.js";
import { type Option, SelectField, TextField } from "../../ui/field.js";
import { JsonField } from "../../ui/form/fields.js";
import type { Fields } from "../../ui/form/form.js";
import { ProblemNotice } from "../../ui/loaded.js";
import { WorkloadPicker } from "../../ui/workload-picker.js";
import { AgentNotice } from "./agent-notice.js";
import { AgentPicker } from "./agent-picker.js";
import { useResolution } from "./use-resolution.js";

export type TaskValues = Readonly<
  Record<"workloadId" | "requiredCapabilities" | "executor" | "workflow" | "agent" | "input", string>
>;

/** What the server's answers make of the values. */
export interface Outlook {
  readonly canStart: boolean;
  /** The group to pin the task to, if any. */
  readonly agent: string;
  readonly isWorkload: boolean;
}

interface Props {
  readonly fields: Fields<TaskValues>;
  onOutlook(outlook: Outlook): void;
}

export function TaskFields({ fields: { values, bind, set }, onOutlook }: Props): JSX.Element {
  const { workloadId, executor, workflow } = values;
  const executors = useExecutors();
  const workflows = useReads([CatalogService.method.listWorkflows], "all", (api, call) =>
    readPages(
      (paging) => api.catalog.listWorkflows(paging, call),
      (page) => page.workflows,
    ),
  );
  const { workload, problem: unfound } = useWorkload(workloadId);
  const isWorkload = workloadId !== "";
  const requiredCapabilities = isWorkload
    ? workload
      ? [workload.requirement]
      : []
    : entriesOf(values.requiredCapabilities);
  const work = { requiredCapabilities, executor, workflow };
  const lockedAgent = workflows.data?.workflows.find(({ name }) => name === workflow)?.lockedAgent ?? "";
  const resolution = useResolution(work, values.agent);
  const { pending, problem, data } = resolution;

  // Naming the agent makes it the last used, which a workflow's lock should not.
  const agent = lockedAgent ? "" : resolution.agent;
  const canStart =
    !pending && !unfound && (!problem || problem.lost) && data?.canStart === true && (!isWorkload || Boolean(workload));
  useLayoutEffect(() => onOutlook({ canStart, agent, isWorkload }), [canStart, agent, isWorkload]);

  const places = executors.data?.executors.map(
    ({ name, remote }): Option => [name, remote ? `${name} (remote)` : name],
  );
  return (
    <>
      <WorkloadPicker
        id={workloadId}
        chosen={workload}
        error={unfound?.message}
        onPick={(id) => set({ workloadId: id })}
      />
      {!isWorkload && (
        <TextField
          label="Requirements"
          placeholder="tool:github/create_issue"
          help="Several go apart by commas or spaces, so quote one that holds either. One agent must hold them all."
          required
          code
          {...bind("requiredCapabilities")}
        />
      )}
      <div class="columns">
        <SelectField label="Executor" options={[["", "Anywhere"], ...(places ?? [])]} {...bind("executor")} />
        <SelectField
          label="Workflow"
          options={[["", "None"], ...(workflows.data?.workflows.map(({ name }) => name) ?? [])]}
          {...bind("workflow")}
        />
      </div>
      <AgentPicker resolution={resolution} lockedAgent={lockedAgent} onPick={(name) => set({ agent: name })} />
      <JsonField label="Input" placeholder="{}" help="A JSON object." {...bind("input")} />
      <ProblemNotice problem={executors.problem ?? workflows.problem ?? resolution.unrecorded} />
      <div class="agent-notice">
        <AgentNotice resolution={resolution} work={work} lockedAgent={lockedAgent} />
      </div>
    </>
  );
}
