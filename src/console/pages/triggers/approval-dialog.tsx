import { create } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import {
  type Approval,
  ApprovalService,
  ApprovalState,
  DecideApprovalResponseSchema,
} from "../../../gen/caproute/v1/approval_pb.js";
import { useSession } from "../../data/session.js";
import { useRead } from "../../data/use-read.js";
import { useWrite } from "../../data/use-write.js";
import { TextField } from "../../ui/field.js";
import { Modal } from "../../ui/form/modal.js";
import { plainWords } from "../../ui/form/words.js";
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
  readonly approvalId: string;
  onClose(): void;
}

/** It follows the approval, which someone else may decide, or which may run out. */
export function ApprovalDialog({ approvalId, onClose }: Props): JSX.Element {
  const { isAdmin, principal } = useSession();
  const { data, problem } = useRead(ApprovalService.method.getApproval, { approvalId }, { uncached: true });
  const [comment, setComment] = useState("");
  const write = useWrite(ApprovalService.method.decideApproval, {
    async recognise(api, sent) {
      const { approval } = await api.approvals.getApproval({ approvalId });
      const isOwn = approval?.decider === principal && approval.comment === sent.comment;
      if (!isOwn || sent.approve === (approval.state === ApprovalState.DENIED)) return undefined;
      return create(DecideApprovalResponseSchema, { approval });
    },
  });
  const approval = data?.approval;
  if (!approval) return <ProblemNotice problem={problem} />;
  const mayDecide = isAdmin && approval.state === ApprovalState.PENDING;
  const decide = (approve: boolean) => async (): Promise<void> => {
    const decided = await write.run({ approvalId, approve, comment });
    if (decided && !decided.approval?.error) onClose();
  };
  return (
    <Modal title={`Request to ${wordsOf(approval.tool)}`} held={write.busy} onClose={onClose}>
      <Details approval={approval} />
      {mayDecide && <TextField label="Comment for the agent" rows={1} value={comment} onValue={setComment} />}
      <div class="form-foot">
        <Verdict approval={approval} />
        {write.problem && <Notice tone="bad">{plainWords(write.problem)}</Notice>}
        <div class="row end">
          <button type="button" data-leave disabled={write.busy} onClick={onClose}>
            Close
          </button>
          {mayDecide && (
            <>
              <button type="button" aria-disabled={write.busy} onClick={decide(false)}>
                Deny
              </button>
              <button type="button" class="primary" aria-disabled={write.busy} onClick={decide(true)}>
                Approve
              </button>
            </>
          )}
        </div>
      </div>
    </Modal>
  );
}

function Verdict({ approval: { state, decider, error } }: { approval: Approval }): JSX.Element | null {
  if (state === ApprovalState.PENDING) return null;
  if (!decider) return <Notice tone="warn">It ran out before anyone decided. The agent can ask again.</Notice>;
  if (error)
    return (
      <Notice tone="bad">
        {decider} approved it, but it could not run: {error}
      </Notice>
    );
  return (
    <Notice>
      {decider} {state === ApprovalState.DENIED ? "denied" : "approved"} it.
    </Notice>
  );
}

function Details({ approval }: { approval: Approval }): JSX.Element {
  const { state, summary, nextTimes } = approval;
  const pending = state === ApprovalState.PENDING;
  return (
    <>
      <Facts
        facts={{
          From: approval.requester,
          State: <ApprovalBadge state={state} />,
          Expires: pending && <Time at={approval.expireTime} />,
          Decided: approval.decideTime && <Time at={approval.decideTime} />,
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
    </>
  );
}
