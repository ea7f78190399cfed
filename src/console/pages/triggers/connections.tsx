import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Connection, CreateConnectionResponse } from "../../../gen/caproute/v1/trigger_pb.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { LIVE } from "../../data/use-query.js";
import { AdminButton, Copyable, RowButton } from "../../ui/buttons.js";
import { ConfirmButton, Dialog } from "../../ui/dialog.js";
import { Empty } from "../../ui/loaded.js";
import { Badge, Chips } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { useSaved } from "../../ui/saved.js";
import { PagedTable } from "../../ui/table.js";
import { ConnectionDialog, PROVIDERS } from "./connection-dialog.js";

export function Connections(): JSX.Element {
  const { api, isAdmin } = useSession();
  const pages = usePages((pageToken, call) => api.triggers.listConnections({ pageToken }, call), [], LIVE);
  const [editing, setEditing] = useState<{ connection?: Connection }>();
  const [shown, setShown] = useState<Connection>();
  const [warnings, onSaved] = useSaved(pages.reload);
  function saved(created: CreateConnectionResponse | undefined): void {
    setEditing(undefined);
    setShown(created?.connection);
    onSaved(created ?? { warnings: [] });
  }
  function actionsOf(connection: Connection): JSX.Element {
    const { name, pending, etag } = connection;
    const subject = `connection ${name}`;
    return (
      <>
        {!pending && <RowButton label="URL" subject={`of ${subject}`} onClick={() => setShown(connection)} />}
        <RowButton label={pending ? "Supply" : "Edit"} subject={subject} onClick={() => setEditing({ connection })} />
        <ConfirmButton
          label={pending ? "Decline" : "Delete"}
          subject={subject}
          write={() => api.triggers.deleteConnection({ connectionName: name, etag }).finally(pages.reload)}
        >
          <p>
            {pending
              ? "The request is removed. The agent may ask again."
              : "Its webhook URL stops working, and its secret is forgotten."}
          </p>
        </ConfirmButton>
      </>
    );
  }
  return (
    <>
      {warnings}
      <Card
        flush
        title="Connections"
        lead="Sources of signed events. Agents never see their secrets."
        actions={<AdminButton label="New connection" onClick={() => setEditing({})} />}
      >
        <PagedTable
          label="Connections"
          pages={pages}
          rowsOf={(page) => page.connections}
          keyOf={({ name }) => name}
          empty={
            <Empty title="No connections yet">Add one to start tasks on events from GitHub or another source.</Empty>
          }
          columns={[
            {
              title: "Name",
              cell: ({ name, pending, requester, requestReason }) => (
                <>
                  <strong>{name}</strong>
                  {pending && (
                    <p class="muted">
                      {requester} asks: {requestReason}
                    </p>
                  )}
                </>
              ),
            },
            {
              title: "Source",
              kind: "tight",
              cell: ({ provider }) => PROVIDERS.find(([value]) => value === String(provider))?.[1],
            },
            {
              title: "State",
              kind: "tight",
              cell: ({ pending }) => <Badge tone={pending ? "warn" : "good"}>{pending ? "requested" : "ready"}</Badge>,
            },
            {
              title: "Allowed",
              cell: ({ pending, allowedPrincipals }) =>
                !pending &&
                (allowedPrincipals.length > 0 ? (
                  <Chips items={allowedPrincipals} most={6} />
                ) : (
                  <span class="muted">admins only</span>
                )),
            },
            isAdmin && { title: "Actions", kind: "actions", cell: actionsOf },
          ]}
        />
      </Card>
      {editing && (
        <ConnectionDialog connection={editing.connection} onSaved={saved} onClose={() => setEditing(undefined)} />
      )}
      {shown && (
        <Dialog title={`Webhook URL of ${shown.name}`} onClose={() => setShown(undefined)}>
          <p>
            Give the source this address and the same secret. If it reaches this server by another host name, use that.
          </p>
          <Copyable text={new URL(`.${shown.webhookPath}`, location.href).href} />
        </Dialog>
      )}
    </>
  );
}
