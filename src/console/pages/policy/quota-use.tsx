import type { JSX } from "preact";
import { type Allowance, type Quota, QuotaScope } from "../../../gen/caproute/v1/policy_pb.js";
import { hrefOf } from "../../data/place.js";
import { Badge, Time } from "../../ui/marks.js";

export const amountText = (amount: number): string => amount.toLocaleString("en", { maximumFractionDigits: 6 });

/** One allowance: how full it is, and when it will have room again. */
export function AllowanceUse({ quota, allowance }: { quota: Quota; allowance: Allowance }): JSX.Element {
  const { key, used, reserved, full, roomTime } = allowance;
  return (
    <div class="policy-allowance">
      <div class="row">
        <span class={full ? "track full" : "track"} aria-hidden="true">
          <span style={{ width: `${Math.min(100, (100 * used) / quota.limit)}%` }} />
        </span>
        <span>
          {amountText(used)} of {amountText(quota.limit)} {quota.unit}
        </span>
        {key ? <code>{key}</code> : quota.per === QuotaScope.LABEL && <span>without the label</span>}
        {full && <Badge tone="warn">full</Badge>}
      </div>
      {reserved > 0 && <p class="muted">{amountText(reserved)} is kept for large work that waits.</p>}
      {roomTime && (
        <p class="muted">
          Room at <Time at={roomTime} />
        </p>
      )}
      {full && !quota.window && <p class="muted">Room when running work ends.</p>}
    </div>
  );
}

export function QuotaWaiters({ name, count, isCut }: { name: string; count: number; isCut: boolean }): JSX.Element {
  if (count === 0) return <span class="muted">{isCut ? "none counted" : "none waiting"}</span>;
  return (
    <a href={hrefOf(["activity", "queue"], { quotaName: name })}>
      {isCut && "at least "}
      {count.toLocaleString("en")} waiting
    </a>
  );
}
