import type { JSX } from "preact";
import { AuditService } from "../../../gen/caproute/v1/audit_pb.js";
import { amend, type Place } from "../../data/place.js";
import { useReads } from "../../data/use-read.js";
import { SelectField } from "../../ui/field.js";
import { Loaded, Notice } from "../../ui/loaded.js";
import { Card } from "../../ui/page.js";
import { DecisionChart } from "./decision-chart.js";
import { DecisionRecord } from "./decision-record.js";

const WINDOWS = [
  { value: "", label: "Last hour", hours: 1, intervalCount: 60, step: "minute" },
  { value: "6h", label: "Last 6 hours", hours: 6, intervalCount: 36, step: "10 minutes" },
  { value: "24h", label: "Last 24 hours", hours: 24, intervalCount: 48, step: "30 minutes" },
  { value: "7d", label: "Last 7 days", hours: 168, intervalCount: 56, step: "3 hours" },
] as const;

export function Decisions({ query }: Pick<Place, "query">): JSX.Element {
  const { value, hours, intervalCount, step } = WINDOWS.find((it) => it.value === query.get("window")) ?? WINDOWS[0];
  const counts = useReads([AuditService.method.countDecisions], hours, async (api, call) => {
    const window = { seconds: BigInt(hours * 3_600) };
    // The labels travel with the counts, which stay on screen while another window loads.
    return { ...(await api.audit.countDecisions({ window, intervalCount }, call)), step, withDay: hours >= 24 };
  });
  const options = WINDOWS.map((it) => [it.value, it.label] as const);
  return (
    <>
      <Card
        title="Over time"
        lead="Every grant and refusal in this namespace."
        actions={
          <SelectField
            label="Window"
            options={options}
            value={value}
            onValue={(window) => amend({ window }, { replace: true })}
          />
        }
      >
        <Loaded query={counts}>
          {({ truncated, ...chart }) => (
            <>
              {truncated && <Notice tone="warn">The oldest bars count too few. Choose a shorter window.</Notice>}
              <DecisionChart {...chart} />
            </>
          )}
        </Loaded>
      </Card>
      <DecisionRecord />
    </>
  );
}
