import type { JSX } from "preact";
import type { Workload } from "../../../gen/caproute/v1/catalog_pb.js";
import { hrefOf } from "../../data/place.js";
import type { Tone } from "../../ui/loaded.js";
import { Badge } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";

const MOST_NAMED = 3;
const MOST_COLUMNS = 10;

function toneOf({ groupCount }: Workload): Tone {
  return (["bad", "warn"] as const)[groupCount] ?? "good";
}

export function Takers({ workload }: { workload: Workload }): JSX.Element {
  const { name, groups, groupCount, requirement } = workload;
  return (
    <span class="row">
      <Badge tone={toneOf(workload)}>{["nobody", "only one"][groupCount] ?? `${groupCount} groups`}</Badge>
      {groupCount > 0 && <span>{groups.slice(0, MOST_NAMED).join(", ") + (groupCount > MOST_NAMED ? ", …" : "")}</span>}
      <a aria-label={`Explain ${name}`} href={hrefOf(["explain"], { requires: requirement, task: "1" })}>
        Explain
      </a>
    </span>
  );
}

/** Groups that are some workload's only taker come first, so that the cut keeps them. */
function groupsOf(workloads: readonly Workload[]): string[] {
  return [...new Set(workloads.toSorted((a, b) => a.groupCount - b.groupCount).flatMap(({ groups }) => groups))];
}

/** The page's workloads against groups. The table says the same in words. */
export function Coverage(page: { workloads: readonly Workload[] }): JSX.Element | null {
  // The server names only the first takers of a workload that has many, and its row would show false gaps.
  const workloads = page.workloads.filter(({ groups, groupCount }) => groups.length === groupCount);
  const all = groupsOf(workloads);
  if (all.length === 0) return null;
  const columns = all.slice(0, MOST_COLUMNS).sort();
  const cut =
    all.length > columns.length ? ` Only the ${MOST_COLUMNS} groups that are hardest to replace are drawn.` : "";
  return (
    <Card
      title="Coverage"
      lead={`A filled cell can take the work. Amber is the only taker; a red row has nobody.${cut}`}
    >
      <div class="coverage" role="img" aria-label="Workloads against groups" style={{ "--groups": columns.length }}>
        <span />
        {columns.map((group) => (
          <span key={group} class="coverage-group" title={group}>
            {group}
          </span>
        ))}
        {workloads.map((workload) => (
          <div key={workload.workloadId} data-tone={toneOf(workload)}>
            <span title={workload.requirement}>{workload.name}</span>
            {columns.map((group) => (
              <i key={group} title={group} data-takes={workload.groups.includes(group)} />
            ))}
          </div>
        ))}
      </div>
    </Card>
  );
}
