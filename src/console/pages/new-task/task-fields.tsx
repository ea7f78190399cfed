import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { CatalogService } from "../../../gen/caproute/v1/catalog_pb.js";
import { entriesOf } from "../../data/entries.js";
import { useRead } from "../../data/use-read.js";
import { useWorkload } from "../../data/use-workload.js";
import { TextField } from "../../ui/field.js";
import { JsonField } from "../../ui/form/fields.js";
import type { Fields } from "../../ui/form/form.js";
import { ProblemNotice } from "../../ui/loaded.js";
import { ExecutorPicker, WorkflowPicker, WorkloadPicker } from "../../ui/pickers.js";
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
  const lock = useRead(CatalogService.method.getWorkflow, workflow ? { workflowName: workflow } : undefined);
  const { workload, problem: unfound } = useWorkload(workloadId);
  const isWorkload = workloadId !== "";
  const requiredCapabilities = isWorkload
    ? workload
      ? [workload.requirement]
      : []
    : entriesOf(values.requiredCapabilities);
  const work = { requiredCapabilities, executor, workflow };
  const lockedAgent = (!lock.pending && lock.data?.workflow?.lockedAgent) || "";
  const resolution = useResolution(work, values.agent);
  const { pending, problem, data } = resolution;

  // Naming the agent makes it the last used, which a workflow's lock should not.
  const agent = lockedAgent ? "" : resolution.agent;
  const canStart =
    !pending &&
    !lock.pending &&
    !unfound &&
    (!problem || problem.lost) &&
    data?.canStart === true &&
    (!isWorkload || Boolean(workload));
  useLayoutEffect(() => onOutlook({ canStart, agent, isWorkload }), [canStart, agent, isWorkload]);

  return (
    <>
      <WorkloadPicker chosen={workload} {...bind("workloadId")} error={unfound?.message} />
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
        <ExecutorPicker {...bind("executor")} />
        <WorkflowPicker {...bind("workflow")} />
      </div>
      <AgentPicker resolution={resolution} lockedAgent={lockedAgent} onPick={(name) => set({ agent: name })} />
      <JsonField label="Input" placeholder="{}" help="A JSON object." {...bind("input")} />
      <ProblemNotice problem={resolution.unrecorded} />
      <div class="agent-notice">
        <AgentNotice resolution={resolution} work={work} lockedAgent={lockedAgent} />
      </div>
    </>
  );
}
