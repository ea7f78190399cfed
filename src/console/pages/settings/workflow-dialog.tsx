import type { JSX } from "preact";
import type { Workflow } from "../../../gen/caproute/v1/catalog_pb.js";
import { useSession } from "../../data/session.js";
import { useForm } from "../../data/use-form.js";
import { Dialog } from "../../ui/dialog.js";
import { TextField } from "../../ui/field.js";
import type { EditorProps } from "../../ui/saved.js";

export function WorkflowDialog({
  workflow,
  onSaved,
  onClose,
}: EditorProps & { workflow: Workflow | undefined }): JSX.Element {
  const { api } = useSession();
  const { values, bind, action, problemShown } = useForm({
    name: workflow?.name ?? "",
    lockedAgent: workflow?.lockedAgent ?? "",
  });
  async function write(): Promise<void> {
    onSaved(await api.catalog.putWorkflow({ workflow: { ...values, etag: workflow?.etag }, createOnly: !workflow }));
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
