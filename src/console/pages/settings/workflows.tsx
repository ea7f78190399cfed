import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Workflow } from "../../../gen/caproute/v1/catalog_pb.js";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { useForm } from "../../data/use-form.js";
import { usePages } from "../../data/use-pages.js";
import { AdminButton, RowButton } from "../../ui/buttons.js";
import { ConfirmButton, Dialog } from "../../ui/dialog.js";
import { TextField } from "../../ui/field.js";
import { Empty } from "../../ui/loaded.js";
import { Card } from "../../ui/page.js";
import { type EditorProps, useSaved } from "../../ui/saved.js";
import { PagedTable } from "../../ui/table.js";
import { findByName, refuseTaken } from "./by-name.js";

export function Workflows(): JSX.Element {
  const { api, isAdmin } = useSession();
  const pages = usePages((pageToken, call) => api.catalog.listWorkflows({ pageToken }, call), []);
  const [editing, setEditing] = useState<{ workflow?: Workflow }>();
  const [warnings, onSaved] = useSaved(pages.reload);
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
                    write={() => api.catalog.deleteWorkflow({ workflowName: workflow.name }).then(pages.reload)}
                  >
                    <p>New tasks can no longer name it.</p>
                  </ConfirmButton>
                </>
              ),
            },
          ]}
        />
      </Card>
      {editing && (
        <WorkflowDialog workflow={editing.workflow} onSaved={onSaved} onClose={() => setEditing(undefined)} />
      )}
    </>
  );
}

function WorkflowDialog({ workflow, onSaved, onClose }: EditorProps & { workflow: Workflow | undefined }): JSX.Element {
  const { api } = useSession();
  const { values, bind, action, problemShown } = useForm({
    name: workflow?.name ?? "",
    lockedAgent: workflow?.lockedAgent ?? "",
  });
  async function write(): Promise<void> {
    if (!workflow)
      refuseTaken(
        await findByName(
          values.name,
          (paging) => api.catalog.listWorkflows(paging),
          (page) => page.workflows,
        ),
      );
    onSaved(await api.catalog.putWorkflow({ workflow: values }));
  }
  return (
    <Dialog
      title={workflow ? `Edit workflow ${workflow.name}` : "New workflow"}
      submit={{ label: "Save", action, write }}
      problemShown={problemShown}
      onClose={onClose}
    >
      <TextField label="Name" required disabled={Boolean(workflow)} {...bind("name")} />
      <TextField
        label="Locked agent"
        help="Optional. The group that its new tasks are pinned to."
        {...bind("lockedAgent")}
      />
    </Dialog>
  );
}
