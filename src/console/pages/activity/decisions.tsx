import type { JSX } from "preact";
import type { Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { useQuery } from "../../data/use-query.js";
import { SelectField } from "../../ui/field.js";
import { Loaded, Notice } from "../../ui/loaded.js";
import { Card } from "../../ui/page.js";
import { DecisionChart } from "./decision-chart.js";
import { DecisionRecord } from "./decision-record.js";
import { useFilters } from "./use-filters.js";

/** Counting reads the whole window, so it is asked for less often than a live list. */
const RECOUNT = { everyMs: 15_000 };

const WINDOWS = [
  { value: "", label: "Last hour", hours: 1, intervalCount: 60, step: "minute" },
  { value: "6h", label: "Last 6 hours", hours: 6, intervalCount: 36, step: "10 minutes" },
  { value: "24h", label: "Last 24 hours", hours: 24, intervalCount: 48, step: "30 minutes" },
  { value: "7d", label: "Last 7 days", hours: 168, intervalCount: 56, step: "3 hours" },
] as const;

export function Decisions({ query }: Pick<Place, "query">): JSX.Element {
  const { api } = useSession();
  const filters = useFilters("decisions", query);
  const { hours, intervalCount, step } = WINDOWS.find(({ value }) => value === filters.get("window")) ?? WINDOWS[0];
  const counts = useQuery(
    async (call) => {
      const window = { seconds: BigInt(hours * 3_600) };
      // The labels travel with the counts, which stay on screen while another window loads.
      return { ...(await api.audit.countDecisions({ window, intervalCount }, call)), step, withDay: hours >= 24 };
    },
    [hours],
    RECOUNT,
  );
  const options = WINDOWS.map(({ value, label }) => [value, label] as const);
  return (
    <>
      <Card
        title="Over time"
        lead="Every grant and refusal in this namespace."
        actions={<SelectField label="Window" options={options} {...filters.bind("window")} />}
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
      <DecisionRecord filters={filters} />
    </>
  );
}
