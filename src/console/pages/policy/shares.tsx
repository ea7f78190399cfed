import type { JSX } from "preact";
import { countOf } from "../../../core/words.js";
import type { PreferredGrants } from "../../../gen/caproute/v1/audit_pb.js";
import type { Target, Tier } from "../../../gen/caproute/v1/policy_pb.js";
import { textOfDuration } from "../../ui/form/fields.js";
import { Time } from "../../ui/marks.js";

const percent = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 }).format;
const sum = (numbers: readonly number[]): number => numbers.reduce((all, each) => all + each, 0);

export function targetText({ group, version }: Pick<Target, "group" | "version">): string {
  return `${group || "any group"}${version && `, version ${version}`}`;
}

function Share({ share, label }: { share: number; label: string }): JSX.Element {
  return (
    <span class="meter">
      <span class="track" aria-hidden="true">
        <span style={{ width: `${100 * share}%` }} />
      </span>
      {percent(share)} <span class="muted">{label}</span>
    </span>
  );
}

/** Each target's intended and actual share of its tier's work, and each tier's share of all. */
export function Shares({
  tiers,
  grants,
}: {
  tiers: readonly Tier[];
  grants: PreferredGrants | undefined;
}): JSX.Element {
  const { targetCounts = [], otherCount = 0 } = grants ?? {};
  const all = sum(targetCounts) + otherCount;
  return (
    <div class="policy-uses">
      {tiers.map(({ targets, spillAfter }, tier) => {
        const first = sum(tiers.slice(0, tier).map((each) => each.targets.length));
        const counts = targetCounts.slice(first, first + targets.length);
        const weights = targets.map(({ weight = 1 }) => weight);
        return (
          <div key={tier}>
            {(tiers.length > 1 || spillAfter || otherCount > 0) && (
              <p class="muted">
                Tier {tier + 1}
                {all > 0 && ` got ${percent(sum(counts) / all)} of the work`}
                {spillAfter && ` · spills after ${textOfDuration(spillAfter)}`}
              </p>
            )}
            {targets.map((target, at) => (
              <div key={at} class="policy-target">
                <span>{targetText(target)}</span>
                <Share share={(weights[at] ?? 0) / sum(weights)} label="intended" />
                {sum(counts) > 0 && <Share share={(counts[at] ?? 0) / sum(counts)} label="actual" />}
              </div>
            ))}
          </div>
        );
      })}
      {otherCount > 0 && <p class="muted">{percent(otherCount / all)} went to agents in no tier, or that are gone.</p>}
      {all > 0 && (
        <p class="muted">
          From {countOf(all, "grant")} since <Time at={grants?.startTime} />
        </p>
      )}
    </div>
  );
}
