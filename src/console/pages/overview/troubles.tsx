import type { JSX } from "preact";
import type { AwaitedCapability, GetOverviewResponse, TroubledGroup } from "../../../gen/caproute/v1/audit_pb.js";
import { hrefOf } from "../../data/place.js";
import { Badge, Time } from "../../ui/marks.js";
import { AllowanceUse, QuotaWaiters } from "../policy/quota-use.js";
import { DriftPanels } from "./drift.js";
import { countText } from "./history.js";
import { type Item, Panel } from "./panel.js";

function awaitedItem({ capability, waiterCount, oldest }: AwaitedCapability): Item {
  return {
    key: capability,
    subject: <code>{capability}</code>,
    figure: <a href={hrefOf(["activity", "queue"], { capability })}>{waiterCount.toLocaleString("en")} waiting</a>,
    detail: (
      <>
        <p>{oldest?.routingReason}</p>
        Oldest: <Time at={oldest?.createTime} />
      </>
    ),
  };
}

function groupItem({
  group,
  agentCount,
  offlineCount,
  ejectedCount,
  downCount,
  streamClosedCount,
}: TroubledGroup): Item {
  const counts = [
    [ejectedCount, "ejected", "bad"],
    [offlineCount, "offline", "bad"],
    [downCount, "with a tool down", "warn"],
    [streamClosedCount, "not listening", "warn"],
  ] as const;
  return {
    key: group,
    subject: (
      <>
        <a href={hrefOf(["groups", group])}>{group}</a> <span class="muted">{countText(agentCount, "instance")}</span>
      </>
    ),
    figure: counts.map(
      ([count, words, tone]) =>
        count > 0 && (
          <Badge key={words} tone={tone}>
            {count.toLocaleString("en")} {words}
          </Badge>
        ),
    ),
  };
}

function pendingItems({ pendingApprovalCount, pendingConnectionCount }: GetOverviewResponse): Item[] {
  const kinds = [
    [pendingApprovalCount, "approval", "to decide", hrefOf(["triggers", "approvals"], { state: "PENDING" })],
    [
      pendingConnectionCount,
      "connection request",
      "to answer",
      hrefOf(["triggers", "connections"], { pending: "true" }),
    ],
  ] as const;
  return kinds
    .filter(([count]) => count > 0)
    .map(([count, key, job, href]) => ({ key, subject: <a href={href}>{`${countText(count, key)} ${job}`}</a> }));
}

const someOf = (listed: readonly unknown[], count: number, noun: string): string | false =>
  count > listed.length && `These are the first ${listed.length} of ${countText(count, noun)}.`;

export function Troubles({ overview }: { overview: GetOverviewResponse }): JSX.Element {
  const { awaitedCapabilities, troubledGroups, tightQuotas, quotaWaitersTruncated } = overview;
  return (
    <div class="overview-panels">
      <Panel
        title="What waits, and why"
        tone={overview.waiterCount > overview.delayedCount ? "warn" : "plain"}
        items={awaitedCapabilities.map(awaitedItem)}
        calm="Nothing is waiting."
        cut={someOf(awaitedCapabilities, overview.awaitedCapabilityCount, "requirement")}
        link={["Queue", hrefOf(["activity", "queue"])]}
      />
      <Panel
        title="Agents in trouble"
        tone="bad"
        items={troubledGroups.map(groupItem)}
        calm="None is ejected, offline or down."
        cut={someOf(troubledGroups, overview.troubledGroupCount, "group")}
        link={["Agents", hrefOf(["agents"])]}
      />
      <Panel
        title="Full quotas"
        tone="warn"
        items={tightQuotas.flatMap(({ quota, waiterCount }) =>
          quota
            ? {
                key: quota.name,
                subject: <a href={hrefOf(["policy", "quotas"], { q: quota.name })}>{quota.name}</a>,
                figure: <QuotaWaiters name={quota.name} count={waiterCount} isCut={quotaWaitersTruncated} />,
                detail: quota.allowances[0] && <AllowanceUse quota={quota} allowance={quota.allowances[0]} />,
              }
            : [],
        )}
        calm="No quota is full."
        cut={quotaWaitersTruncated && "The queue is too varied to count all that waits on each."}
        link={["Quotas", hrefOf(["policy", "quotas"])]}
      />
      <DriftPanels />
      <Panel title="Waiting for a person" tone="info" items={pendingItems(overview)} calm="Nothing needs a decision." />
    </div>
  );
}
