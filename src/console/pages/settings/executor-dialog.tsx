import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Executor } from "../../../gen/caproute/v1/catalog_pb.js";
import { linesOf } from "../../data/entries.js";
import { useSession } from "../../data/session.js";
import { useForm } from "../../data/use-form.js";
import { Dialog } from "../../ui/dialog.js";
import { CheckField, TextField } from "../../ui/field.js";
import type { EditorProps } from "../../ui/saved.js";

export function ExecutorDialog({ executor, onSaved, onClose }: EditorProps & { executor?: Executor }): JSX.Element {
  const { api } = useSession();
  const { values, bind, action, problemShown } = useForm({
    name: executor?.name ?? "",
    credentials: executor?.credentials.join("\n") ?? "",
    settingsUrl: executor?.settingsUrl ?? "",
  });
  const [remote, setRemote] = useState(executor?.remote ?? true);
  async function write(): Promise<void> {
    const edited = { ...values, remote, credentials: linesOf(values.credentials), etag: executor?.etag };
    onSaved(await api.catalog.putExecutor({ executor: edited, createOnly: !executor }));
  }
  return (
    <Dialog
      title={executor ? `Edit executor ${executor.name}` : "New executor"}
      submit={{ label: "Save", action, write }}
      problemShown={problemShown}
      onClose={onClose}
    >
      {!executor && <TextField label="Name" required {...bind("name")} />}
      <TextField
        label="Credentials"
        help="One name a line. Names only, never the secrets."
        rows={3}
        code
        {...bind("credentials")}
      />
      <CheckField
        label="Remote: agents that need a credential must find one here"
        checked={remote}
        onValue={setRemote}
      />
      <TextField
        label="Settings address"
        help="Optional. Where people are sent to add a credential."
        {...bind("settingsUrl")}
      />
    </Dialog>
  );
}
