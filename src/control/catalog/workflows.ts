import { isRestricted } from "../../api/caller.js";
import { ifSet } from "../../api/fields.js";
import type { NamedResource, Names } from "../../api/resource/declaration.js";
import { pageByText } from "../../api/resource/read.js";
import { EVERYONE } from "../../api/service.js";
import { checkClean } from "../../core/capability/clean.js";
import { normaliseName } from "../../core/capability/normalise.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { invalid } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { type Workflow, WorkflowSchema } from "../../gen/caproute/v1/catalog_pb.js";
import { workflowNotFound } from "../../scheduling/tasks/workflow-lock.js";
import { WorkflowEntity, type WorkflowRow } from "../../store/entities/catalog.js";

function workflowOf({ name, lockedAgent }: Workflow, field: string): WorkflowRow {
  return {
    name: normaliseName(name, `${field}.name`),
    lockedAgent: ifSet(lockedAgent, `${field}.locked_agent`, normaliseName) ?? "",
  };
}

function lockWarnings({ lockedAgent }: WorkflowRow, { agents }: Fleet, field: string): string[] {
  if (lockedAgent === "" || agents.byGroup.has(lockedAgent)) return [];
  const group = agents.byName.get(lockedAgent)?.group;
  if (group)
    throw invalid(`${field}.locked_agent`, `${quote(lockedAgent)} is one instance; lock its group ${quote(group)}`);
  return [`locked_agent ${quote(lockedAgent)} does not exist yet, so no task can start under it`];
}

export const workflows: NamedResource<WorkflowRow, typeof WorkflowSchema> & Names<"workflow"> = {
  kind: "workflow",
  key: "name",
  schema: WorkflowSchema,
  home: { entity: WorkflowEntity, checkUnused: null },
  fields: { name: "identity", lockedAgent: "shown" },
  readers: EVERYONE,
  nameOf: (row) => row.name,
  maySee: () => true,
  notFound: workflowNotFound,
  related: () => undefined,
  message({ name, lockedAgent }, { fleet, caller }) {
    const isShown = !isRestricted(caller) || fleet.policy.opens(caller.principal, lockedAgent);
    return { name, lockedAgent: isShown ? lockedAgent : "" };
  },
  page: (context, request, asker) =>
    pageByText(context, workflows, request, asker, ({ name, lockedAgent }) =>
      // A match would confirm a guess at a lock that the caller is not shown.
      isRestricted(asker.caller) ? [name] : [name, lockedAgent],
    ),
  rowOf: workflowOf,
  check({ name }, before, field) {
    if (!before) checkClean(`${field}.`, { name });
  },
  review: lockWarnings,
};
