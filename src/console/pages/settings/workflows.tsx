import type { JSX } from "preact";
import { CatalogService } from "../../../gen/caproute/v1/catalog_pb.js";
import { hrefOf } from "../../data/place.js";
import { ConfirmButton } from "../../ui/form/confirm.js";
import { Empty } from "../../ui/loaded.js";
import { NamedList } from "./named-list.js";
import { WorkflowDialog } from "./workflow-dialog.js";

export function Workflows(): JSX.Element {
  return (
    <NamedList
      kind="workflow"
      label="Workflows"
      lead="Named ways of starting tasks."
      method={CatalogService.method.listWorkflows}
      rowsOf={(page) => page.workflows}
      filters={[{ kind: "text", name: "q", label: "Search workflows", placeholder: "Part of a name or agent" }]}
      empty={<Empty title="No workflows yet">Add one to send a kind of task to the same agent every time.</Empty>}
      columns={[
        {
          title: "Locked to",
          cell: ({ lockedAgent }) =>
            lockedAgent ? (
              <a href={hrefOf(["agents"], { q: lockedAgent })}>{lockedAgent}</a>
            ) : (
              <span class="muted">no lock</span>
            ),
        },
      ]}
      Dialog={WorkflowDialog}
      deleter={({ name, etag }) => (
        <ConfirmButton
          label="Delete"
          subject={`workflow ${name}`}
          method={CatalogService.method.deleteWorkflow}
          request={{ workflowName: name, etag }}
        >
          <p>New tasks can no longer name it.</p>
        </ConfirmButton>
      )}
    />
  );
}
