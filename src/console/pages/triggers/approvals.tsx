import type { JSX } from "preact";
import { ApprovalService, ApprovalState } from "../../../gen/caproute/v1/approval_pb.js";
import { useSession } from "../../data/session.js";
import { RowButton } from "../../ui/buttons.js";
import { useEditing } from "../../ui/form/use-editing.js";
import { List } from "../../ui/list.js";
import { Empty } from "../../ui/loaded.js";
import { Time, wordsOf } from "../../ui/marks.js";
import { ApprovalBadge, ApprovalDialog } from "./approval-dialog.js";

export function Approvals(): JSX.Element {
  const { isAdmin } = useSession();
  const { name: opened, edit, close } = useEditing();
  return (
    <>
      {opened && <ApprovalDialog key={opened} approvalId={opened} onClose={close} />}
      <List
        label="Approvals"
        title="Approvals"
        lead="Nothing here happens until an admin approves it."
        method={ApprovalService.method.listApprovals}
        filters={[{ kind: "choice", name: "state", label: "State", initial: "PENDING" }]}
        rowsOf={({ approvals }) => approvals}
        keyOf={({ approvalId }) => approvalId}
        empty={
          <Empty title="Nothing is waiting">
            When a builder agent asks for a schedule or a subscription, it shows here. Choose a state to see past ones.
          </Empty>
        }
        columns={[
          {
            title: "Request",
            cell: ({ tool, summary }) => (
              <>
                <strong>{wordsOf(tool)}</strong>
                <p class="muted">{summary.slice(0, 2).join(" ")}</p>
              </>
            ),
          },
          { title: "From", cell: ({ requester }) => <code>{requester}</code> },
          { title: "State", kind: "tight", cell: ({ state }) => <ApprovalBadge state={state} /> },
          { title: "Asked", kind: "tight", cell: ({ createTime }) => <Time at={createTime} /> },
          {
            title: "Ends",
            kind: "tight",
            cell: ({ decideTime, expireTime }) => <Time at={decideTime ?? expireTime} />,
          },
          {
            title: "Actions",
            kind: "actions",
            cell: ({ approvalId, state, tool, requester }) => (
              <RowButton
                label={isAdmin && state === ApprovalState.PENDING ? "Review" : "View"}
                subject={`${wordsOf(tool)} from ${requester}`}
                onClick={() => edit(approvalId)}
              />
            ),
          },
        ]}
      />
    </>
  );
}
