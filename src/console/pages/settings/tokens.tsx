import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type CreateTokenResponse, type Token, TokenService } from "../../../gen/caproute/v1/token_pb.js";
import { AdminButton, Copyable, RowButton } from "../../ui/buttons.js";
import { CheckField } from "../../ui/field.js";
import { Confirm } from "../../ui/form/confirm.js";
import { Modal } from "../../ui/form/modal.js";
import { useEditing } from "../../ui/form/use-editing.js";
import { List } from "../../ui/list.js";
import { Empty, Notice } from "../../ui/loaded.js";
import { Badge, Time } from "../../ui/marks.js";
import { Access, NoTokensNotice, useCaller } from "./terms.js";
import { TokenDialog } from "./token-dialog.js";

function TokenState({ token }: { token: Token }): JSX.Element {
  if (token.revokeTime) return <Badge tone="bad">revoked</Badge>;
  if (token.expireTime && timestampMs(token.expireTime) <= Date.now()) return <Badge>expired</Badge>;
  return <Badge tone="good">active</Badge>;
}

function Revoke({ token, onClose }: { token: Token; onClose(): void }): JSX.Element {
  const { tokenId, principal } = token;
  const caller = useCaller();
  const [endWork, setEndWork] = useState(false);
  return (
    <Confirm
      label="Revoke"
      subject={`token of ${principal}`}
      method={TokenService.method.revokeToken}
      request={{ tokenId, endWork }}
      onClose={onClose}
    >
      {caller.tokenId === tokenId && (
        <Notice tone="warn">You are signed in with this token, and will be signed out.</Notice>
      )}
      <p>
        Token <code>{tokenId}</code> {caller.checksTokens ? "stops working within a second" : "is marked as revoked"}.
        The triggers made with it stop, unless {principal} has another token.
      </p>
      <CheckField
        label="It has leaked: also pause its triggers, and end its leases and tasks"
        value={endWork}
        onValue={setEndWork}
      />
    </Confirm>
  );
}

function Secret({ made, onClose }: { made: CreateTokenResponse; onClose(): void }): JSX.Element {
  return (
    <Modal title="Your new token" onClose={onClose}>
      <Notice tone="warn">Copy it now. It cannot be shown again.</Notice>
      <Copyable text={made.token} />
      <p class="muted">
        Its id is <code>{made.tokenId}</code>.
      </p>
      <div class="row end">
        <button type="button" onClick={onClose}>
          Close
        </button>
      </div>
    </Modal>
  );
}

export function Tokens(): JSX.Element {
  const editing = useEditing();
  const caller = useCaller();
  const [made, setMade] = useState<CreateTokenResponse>();
  const [revoking, setRevoking] = useState<Token>();
  return (
    <>
      <NoTokensNotice />
      <List
        label="Tokens"
        title="Tokens"
        lead={caller.checksTokens && "Each has one role in this namespace."}
        actions={<AdminButton label="New token" onClick={editing.add} />}
        method={TokenService.method.listTokens}
        rowsOf={(page) => page.tokens}
        keyOf={(token) => token.tokenId}
        filters={[{ kind: "text", name: "q", label: "Search tokens", placeholder: "Id, principal or description" }]}
        empty={<Empty title="No tokens yet">Make one for each agent group, application and person.</Empty>}
        columns={[
          {
            title: "Principal",
            cell: ({ tokenId, principal, description }) => (
              <>
                <strong>{principal}</strong> {tokenId === caller.tokenId && <Badge tone="info">yours</Badge>}
                <p class="muted">{description}</p>
                <code class="muted">{tokenId}</code>
              </>
            ),
          },
          { title: "Access", cell: (token) => <Access terms={token} /> },
          { title: "State", kind: "tight", cell: (token) => <TokenState token={token} /> },
          { title: "Made", kind: "tight", cell: ({ createTime }) => <Time at={createTime} /> },
          {
            title: "Expires",
            kind: "tight",
            cell: ({ expireTime }) => (expireTime ? <Time at={expireTime} /> : "never"),
          },
          {
            title: "Actions",
            kind: "actions",
            cell: (token) =>
              !token.revokeTime && (
                <RowButton label="Revoke" subject={`token of ${token.principal}`} onClick={() => setRevoking(token)} />
              ),
          },
        ]}
      />
      {editing.isOpen && !editing.name && !made && <TokenDialog onMade={setMade} onClose={editing.close} />}
      {made && <Secret made={made} onClose={() => setMade(undefined)} />}
      {revoking && <Revoke token={revoking} onClose={() => setRevoking(undefined)} />}
    </>
  );
}
