import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Connection, type CreateConnectionResponse, Provider } from "../../../gen/caproute/v1/trigger_pb.js";
import { linesOf } from "../../data/entries.js";
import { useSession } from "../../data/session.js";
import { useForm } from "../../data/use-form.js";
import { Dialog } from "../../ui/dialog.js";
import { CheckField, SelectField, TextField } from "../../ui/field.js";
import { Notice } from "../../ui/loaded.js";

export const PROVIDERS = [
  [String(Provider.GITHUB), "GitHub"],
  [String(Provider.STANDARD_WEBHOOKS), "Standard Webhooks"],
] as const;

interface Props {
  /** One to edit, or a request to supply. */
  readonly connection: Connection | undefined;
  onSaved(created: CreateConnectionResponse | undefined): void;
  onClose(): void;
}

export function ConnectionDialog({ connection, onSaved, onClose }: Props): JSX.Element {
  const { api } = useSession();
  const { values, bind, action, problemShown } = useForm({
    name: connection?.name ?? "",
    provider: String(connection?.provider ?? Provider.GITHUB),
    secret: "",
    allowedPrincipals: connection?.allowedPrincipals.join("\n") ?? "",
  });
  const [allowRequester, setAllowRequester] = useState(true);
  const requester = connection?.pending ? connection.requester : "";
  const exists = connection !== undefined && !connection.pending;
  async function write(): Promise<void> {
    const allowedPrincipals = linesOf(`${values.allowedPrincipals}\n${allowRequester ? requester : ""}`);
    const request = {
      connection: { ...values, provider: Number(values.provider), allowedPrincipals, etag: connection?.etag },
    };
    if (exists)
      await api.triggers.updateConnection({ ...request, clearAllowedPrincipals: allowedPrincipals.length === 0 });
    onSaved(exists ? undefined : await api.triggers.createConnection(request));
  }
  const title = connection ? `${exists ? "Edit" : "Supply"} connection ${connection.name}` : "New connection";
  return (
    <Dialog title={title} submit={{ label: "Save", action, write }} problemShown={problemShown} onClose={onClose}>
      {requester && (
        <Notice>
          {requester} asks: {connection?.requestReason}
        </Notice>
      )}
      <div class="columns">
        <TextField label="Name" required disabled={Boolean(connection)} {...bind("name")} />
        <SelectField label="Source" options={PROVIDERS} disabled={Boolean(connection)} {...bind("provider")} />
      </div>
      <TextField
        label="Signing secret"
        type="password"
        required={!exists}
        help={
          exists ? "Leave it empty to keep the present one." : "What the source signs with. It is never shown again."
        }
        {...bind("secret")}
      />
      {requester && (
        <CheckField label={`Allow ${requester} to use it`} checked={allowRequester} onValue={setAllowRequester} />
      )}
      <TextField
        label={requester ? "Also allowed" : "Allowed principals"}
        help="One pattern a line. Admins may always use it."
        rows={2}
        code
        {...bind("allowedPrincipals")}
      />
    </Dialog>
  );
}
