import type { JSX } from "preact";
import { type ExplainResponse, Gate } from "../../../gen/caproute/v1/routing_pb.js";
import { wordsOf } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";

/** The narrowest that a step with any agent in it is drawn, so that one in thousands still shows. */
const LEAST_PERCENT = 2;

/** What an agent needs to pass each gate. */
const NEEDS: Record<Gate, string> = {
  [Gate.UNSPECIFIED]: "",
  [Gate.DECLARED]: "A pattern for each requirement",
  [Gate.AUTHORIZED]: "Allowed by the rules and the delegation chain",
  [Gate.COMPATIBLE]: "Suits the executor, the kind of work, the exclusions and the cost",
  [Gate.AVAILABLE]: "Enabled, online, working, and not draining or ejected",
  [Gate.HAS_FREE_SLOT]: "A slot, room in its quotas, and no busy tier to wait for",
};

export function Funnel({ answer }: { answer: ExplainResponse }): JSX.Element {
  const { consideredCount, hiddenCount, gates } = answer;
  const visible = consideredCount - hiddenCount;
  const steps = [
    { title: "considered", left: visible, needs: "" },
    ...gates.map(({ gate, passedCount }) => ({ title: wordsOf(Gate[gate]), left: passedCount, needs: NEEDS[gate] })),
  ];
  const widthOf = (count: number): string => `${count && Math.max(LEAST_PERCENT, (100 * count) / visible)}%`;
  return (
    <Card title="Gates">
      <ol class="funnel" aria-label="Agents left after each gate">
        {steps.map(({ title, left, needs }, at) => {
          const before = steps[at - 1]?.left ?? left;
          return (
            <li key={title}>
              <span class="step">{title}</span>
              <span class="bars" aria-hidden="true">
                <span class="stopped" style={{ width: widthOf(before) }} />
                <span class="passed" style={{ width: widthOf(left) }} />
              </span>
              <strong>{left.toLocaleString("en")}</strong>
              <span class="error">{before > left && `stops ${(before - left).toLocaleString("en")}`}</span>
              {needs && <small class="muted">{needs}</small>}
            </li>
          );
        })}
      </ol>
      {hiddenCount > 0 && (
        <p class="muted">
          {hiddenCount.toLocaleString("en")} more {hiddenCount === 1 ? "agent is" : "agents are"} hidden: no rule lets
          you use {hiddenCount === 1 ? "it" : "them"}.
        </p>
      )}
    </Card>
  );
}
