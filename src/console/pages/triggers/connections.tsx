import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Connection, TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import { useSession } from "../../data/session.js";
import { AdminButton, Copyable, RowButton } from "../../ui/buttons.js";
import { ConfirmButton } from "../../ui/form/confirm.js";
import { Modal } from "../../ui/form/modal.js";
import { useEditing } from "../../ui/form/use-editing.js";
import { type Column, type Filter, List } from "../../ui/list.js";
import { Empty, Notice } from "../../ui/loaded.js";
import { Badge, Chips, Time } from "../../ui/marks.js";
import { ConnectionDialog, PROVIDERS } from "./connection-dialog.js";

const FILTERS: readonly Filter[] = [
  {
    kind: "choice",
    name: "pending",
    label: "State",
    options: [
      ["", "any"],
      ["true", "requested"],
    ],
  },
];

function hasOverlap({ oldSecretExpireTime: end }: Connection): boolean {
  return end !== undefined && timestampMs(end) > Date.now();
}

const COLUMNS: readonly Column<Connection>[] = [
  {
    title: "Name",
    cell: (connection) => (
      <>
        <strong>{connection.name}</strong>
        {connection.pending && (
          <p class="muted">
            {connection.requester} asks: {connection.requestReason}
          </p>
        )}
        {hasOverlap(connection) && (
          <p class="muted">
            The old secret is good until <Time at={connection.oldSecretExpireTime} />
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
];

export function Connections(): JSX.Element {
  const { isAdmin } = useSession();
  const { isOpen, name, add, edit, close } = useEditing();
  const [shown, setShown] = useState<Connection>();
  function actionsOf(connection: Connection): JSX.Element {
    const { name, pending, etag } = connection;
    const subject = `connection ${name}`;
    return (
      <>
        {hasOverlap(connection) && (
          <ConfirmButton
            label="End overlap"
            subject={`of ${subject}`}
            method={TriggerService.method.updateConnection}
            request={{ connection: { name, etag, secretOverlap: {} } }}
            preview={false}
          >
            <p>Events signed with the old secret are refused from now on.</p>
          </ConfirmButton>
        )}
        {!pending && <RowButton label="URL" subject={`of ${subject}`} onClick={() => setShown(connection)} />}
        <RowButton label={pending ? "Supply" : "Edit"} subject={subject} onClick={() => edit(name)} />
        <ConfirmButton
          label={pending ? "Decline" : "Delete"}
          subject={subject}
          method={TriggerService.method.deleteConnection}
          request={{ connectionName: name, etag }}
          preview={pending ? false : undefined}
        >
          <p>
            {pending
              ? "The request is removed. The agent may ask again."
              : "Its webhook URL stops working, and its secret is forgotten. A new connection of this name gets another URL."}
          </p>
        </ConfirmButton>
      </>
    );
  }
  return (
    <>
      {isOpen &&
        (isAdmin ? (
          <ConnectionDialog name={name} onSecretSet={setShown} onClose={close} />
        ) : (
          <Notice>Only an admin can change connections.</Notice>
        ))}
      {shown && !isOpen && <WebhookUrl connection={shown} onClose={() => setShown(undefined)} />}
      <List
        label="Connections"
        title="Connections"
        lead="Sources of signed events. Agents never see their secrets."
        actions={<AdminButton label="New connection" onClick={add} />}
        method={TriggerService.method.listConnections}
        filters={FILTERS}
        rowsOf={({ connections }) => connections}
        keyOf={({ name }) => name}
        columns={[...COLUMNS, isAdmin && { title: "Actions", kind: "actions", cell: actionsOf }]}
        empty={
          <Empty title="No connections yet">Add one to start tasks on events from GitHub or another source.</Empty>
        }
        noMatch="No agent is waiting for a connection."
      />
    </>
  );
}

function WebhookUrl({ connection, onClose }: { connection: Connection; onClose(): void }): JSX.Element {
  return (
    <Modal title={`Webhook URL of ${connection.name}`} onClose={onClose}>
      <p>Give the source this address and the same secret. If it reaches this server by another host name, use that.</p>
      <Copyable text={new URL(`.${connection.webhookPath}`, location.href).href} />
      <div class="row end">
        <button type="button" data-leave onClick={onClose}>
          Close
        </button>
      </div>
    </Modal>
  );
}
