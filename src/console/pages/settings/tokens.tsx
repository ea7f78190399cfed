import { timestampDate } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Role, type Token } from "../../../gen/caproute/v1/token_pb.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { AdminButton, Copyable } from "../../ui/buttons.js";
import { ConfirmButton, Dialog } from "../../ui/dialog.js";
import { Empty, Notice } from "../../ui/loaded.js";
import { Badge, Chips, Time, wordsOf } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { PagedTable } from "../../ui/table.js";
import { TokenDialog } from "./token-dialog.js";

function TokenState({ token }: { token: Token }): JSX.Element {
  if (token.revokeTime) return <Badge tone="bad">revoked</Badge>;
  if (token.expireTime && timestampDate(token.expireTime).getTime() <= Date.now()) return <Badge>expired</Badge>;
  return <Badge tone="good">active</Badge>;
}

export function Tokens(): JSX.Element {
  const { api } = useSession();
  const pages = usePages((pageToken, call) => api.tokens.listTokens({ pageToken }, call), []);
  const [adding, setAdding] = useState(false);
  const [secret, setSecret] = useState("");
  function show(made: string): void {
    setAdding(false);
    setSecret(made);
    pages.reload();
  }
  return (
    <>
      <Card
        flush
        title="Tokens"
        lead="Each has one role in this namespace."
        actions={<AdminButton label="New token" onClick={() => setAdding(true)} />}
      >
        <PagedTable
          label="Tokens"
          pages={pages}
          rowsOf={(page) => page.tokens}
          keyOf={(token) => token.tokenId}
          empty={<Empty title="No tokens yet">Make one for each agent group, application and person.</Empty>}
          columns={[
            {
              title: "Principal",
              cell: ({ principal, description }) => (
                <>
                  <strong>{principal}</strong>
                  <p class="muted">{description}</p>
                </>
              ),
            },
            {
              title: "Access",
              cell: ({ role, builder, actAs, maxPriority, maxLeases }) => (
                <>
                  {wordsOf(Role[role])}
                  {builder && ", builder"}
                  {actAs.length > 0 && (
                    <p class="muted">
                      acts as <Chips items={actAs} most={4} />
                    </p>
                  )}
                  {maxPriority !== undefined && <p class="muted">priority up to {maxPriority}</p>}
                  {maxLeases ? <p class="muted">{maxLeases} leases at most</p> : null}
                </>
              ),
            },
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
              cell: ({ tokenId, principal, revokeTime }) =>
                !revokeTime && (
                  <ConfirmButton
                    label="Revoke"
                    subject={`token of ${principal}`}
                    write={() => api.tokens.revokeToken({ tokenId }).then(pages.reload)}
                  >
                    <p>
                      Token <code>{tokenId}</code> stops working within a second, and so do the triggers made with it.
                    </p>
                  </ConfirmButton>
                ),
            },
          ]}
        />
      </Card>
      {adding && <TokenDialog onMade={show} onClose={() => setAdding(false)} />}
      {secret && (
        <Dialog title="Your new token" onClose={() => setSecret("")}>
          <Notice tone="warn">Copy it now. It cannot be shown again.</Notice>
          <Copyable text={secret} />
        </Dialog>
      )}
    </>
  );
}
