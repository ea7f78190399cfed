import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Approval, ApprovalState } from "../../../gen/caproute/v1/approval_pb.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { LIVE } from "../../data/use-query.js";
import { RowButton } from "../../ui/buttons.js";
import { Empty } from "../../ui/loaded.js";
import { Time, wordsOf } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { PagedTable } from "../../ui/table.js";
import { ApprovalBadge, ApprovalDialog } from "./approval-dialog.js";

export function Approvals(): JSX.Element {
  const { api } = useSession();
  const waiting = usePages(
    (pageToken, call) => api.approvals.listApprovals({ pageToken, state: ApprovalState.PENDING }, call),
    [],
    LIVE,
  );
  const all = usePages((pageToken, call) => api.approvals.listApprovals({ pageToken }, call), [], LIVE);
  const [opened, setOpened] = useState<Approval>();
  function decided(approval: Approval | undefined): void {
    setOpened(approval?.error ? approval : undefined);
    waiting.reload();
    all.reload();
  }
  const request = {
    title: "Request",
    cell: ({ tool, summary }: Approval) => (
      <>
        <strong>{wordsOf(tool)}</strong>
        <p class="muted">{summary.slice(0, 2).join(" ")}</p>
      </>
    ),
  };
  const requester = { title: "From", cell: (approval: Approval) => <code>{approval.requester}</code> };
  const opener = (label: string) => (approval: Approval) => (
    <RowButton
      label={label}
      subject={`${wordsOf(approval.tool)} from ${approval.requester}`}
      onClick={() => setOpened(approval)}
    />
  );
  return (
    <>
      <Card flush title="Waiting for a decision" lead="Nothing here happens until an admin approves it.">
        <PagedTable
          label="Pending approvals"
          pages={waiting}
          rowsOf={(page) => page.approvals}
          keyOf={({ approvalId }) => approvalId}
          empty={
            <Empty title="Nothing is waiting">
              When a builder agent asks for a schedule or a subscription, it shows here.
            </Empty>
          }
          columns={[
            request,
            requester,
            { title: "Expires", kind: "tight", cell: ({ expireTime }) => <Time at={expireTime} /> },
            { title: "Actions", kind: "actions", cell: opener("Review") },
          ]}
        />
      </Card>
      <Card flush title="History">
        <PagedTable
          label="Past approvals"
          pages={all}
          rowsOf={(page) => page.approvals.filter(({ state }) => state !== ApprovalState.PENDING)}
          keyOf={({ approvalId }) => approvalId}
          empty={<Empty title={all.next || all.previous ? "No decisions on this page" : "No decisions yet"} />}
          columns={[
            request,
            requester,
            { title: "State", kind: "tight", cell: ({ state }) => <ApprovalBadge state={state} /> },
            { title: "Asked", kind: "tight", cell: ({ createTime }) => <Time at={createTime} /> },
            { title: "Actions", kind: "actions", cell: opener("View") },
          ]}
        />
      </Card>
      {opened && (
        <ApprovalDialog key={opened.state} approval={opened} onDecided={decided} onClose={() => setOpened(undefined)} />
      )}
    </>
  );
}
