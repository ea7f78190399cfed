import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Workflow } from "../../../gen/caproute/v1/catalog_pb.js";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { AdminButton, RowButton } from "../../ui/buttons.js";
import { ConfirmButton } from "../../ui/dialog.js";
import { Empty } from "../../ui/loaded.js";
import { Card } from "../../ui/page.js";
import { useSaved } from "../../ui/saved.js";
import { PagedTable } from "../../ui/table.js";
import { WorkflowDialog } from "./workflow-dialog.js";

export function Workflows(): JSX.Element {
  const { api, isAdmin } = useSession();
  const pages = usePages((pageToken, call) => api.catalog.listWorkflows({ pageToken }, call), []);
  const [editing, setEditing] = useState<{ workflow?: Workflow }>();
  const [warnings, onSaved] = useSaved(pages.reload);
  function close(): void {
    setEditing(undefined);
    pages.reload();
  }
  return (
    <>
      {warnings}
      <Card
        flush
        title="Workflows"
        lead="Named ways of starting tasks."
        actions={<AdminButton label="New workflow" onClick={() => setEditing({})} />}
      >
        <PagedTable
          label="Workflows"
          pages={pages}
          rowsOf={(page) => page.workflows}
          keyOf={({ name }) => name}
          empty={<Empty title="No workflows yet">Add one to send a kind of task to the same agent every time.</Empty>}
          columns={[
            { title: "Name", cell: ({ name }) => <strong>{name}</strong> },
            {
              title: "Locked to",
              cell: ({ lockedAgent }) =>
                lockedAgent ? (
                  <a href={hrefOf(["agents"], { q: lockedAgent })}>{lockedAgent}</a>
                ) : (
                  <span class="muted">no lock</span>
                ),
            },
            isAdmin && {
              title: "Actions",
              kind: "actions",
              cell: (workflow) => (
                <>
                  <RowButton
                    label="Edit"
                    subject={`workflow ${workflow.name}`}
                    onClick={() => setEditing({ workflow })}
                  />
                  <ConfirmButton
                    label="Delete"
                    subject={`workflow ${workflow.name}`}
                    write={() =>
                      api.catalog
                        .deleteWorkflow({ workflowName: workflow.name, etag: workflow.etag })
                        .finally(pages.reload)
                    }
                  >
                    <p>New tasks can no longer name it.</p>
                  </ConfirmButton>
                </>
              ),
            },
          ]}
        />
      </Card>
      {editing && <WorkflowDialog workflow={editing.workflow} onSaved={onSaved} onClose={close} />}
    </>
  );
}
