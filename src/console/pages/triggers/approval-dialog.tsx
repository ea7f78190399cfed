import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Approval, ApprovalState } from "../../../gen/caproute/v1/approval_pb.js";
import { useSession } from "../../data/session.js";
import { useAction } from "../../data/use-action.js";
import { Dialog } from "../../ui/dialog.js";
import { TextField } from "../../ui/field.js";
import { Notice, ProblemNotice, type Tone } from "../../ui/loaded.js";
import { Badge, Json, Time, wordsOf } from "../../ui/marks.js";
import { Facts } from "../../ui/page.js";

const TONES: Partial<Record<ApprovalState, Tone>> = {
  [ApprovalState.PENDING]: "warn",
  [ApprovalState.RUNNING]: "info",
  [ApprovalState.SUCCEEDED]: "good",
  [ApprovalState.FAILED]: "bad",
};

export function ApprovalBadge({ state }: { state: ApprovalState }): JSX.Element {
  return <Badge tone={TONES[state]}>{wordsOf(ApprovalState[state])}</Badge>;
}

interface Props {
  readonly approval: Approval;
  onDecided(approval: Approval | undefined): void;
  onClose(): void;
}

export function ApprovalDialog({ approval, onDecided, onClose }: Props): JSX.Element {
  const { api, isAdmin } = useSession();
  const { approvalId, state, summary, nextTimes } = approval;
  const [comment, setComment] = useState("");
  const action = useAction();
  const decide = (approve: boolean) => (): Promise<void> =>
    action.run(async () => onDecided((await api.approvals.decideApproval({ approvalId, approve, comment })).approval));
  const pending = state === ApprovalState.PENDING;
  const buttons = (
    <>
      <button type="button" disabled={action.busy} onClick={decide(false)}>
        Deny
      </button>
      <button type="button" class="primary" disabled={action.busy} onClick={decide(true)}>
        Approve
      </button>
    </>
  );
  return (
    <Dialog title={`Request to ${wordsOf(approval.tool)}`} buttons={pending && isAdmin && buttons} onClose={onClose}>
      {approval.error && <Notice tone="bad">It was approved, but could not run: {approval.error}</Notice>}
      <Facts
        facts={{
          From: approval.requester,
          State: <ApprovalBadge state={state} />,
          Expires: pending && <Time at={approval.expireTime} />,
          "Decided by": approval.decider,
          Comment: approval.comment,
        }}
      />
      <section>
        <h3>{pending ? "What will happen" : "What was asked"}</h3>
        {!approval.arguments && <p class="muted">Viewers are not shown this, the arguments or the result.</p>}
        <ul>
          {summary.map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
      </section>
      {nextTimes.length > 0 && (
        <section>
          <h3>Next times, in your time zone</h3>
          <ul>
            {nextTimes.map((at) => (
              <li key={String(at.seconds)}>
                <Time at={at} exact />
              </li>
            ))}
          </ul>
        </section>
      )}
      {approval.arguments && (
        <>
          <h3>Arguments</h3>
          <Json value={approval.arguments} />
        </>
      )}
      {approval.result && (
        <>
          <h3>Result</h3>
          <Json value={approval.result} />
        </>
      )}
      {pending && isAdmin && <TextField label="Comment for the agent" rows={1} value={comment} onValue={setComment} />}
      <ProblemNotice problem={action.problem} />
    </Dialog>
  );
}
