import { fromMillionths, type Quota } from "../fleet/quota.js";
import { compareText, listOf, quote, timeText } from "../words.js";
import { are, type Check, type Finding, howToWait, NONE, type ObstacleWords, say } from "./check.js";
import type { Inquiry, Shortfall } from "./inquiry.js";
import { shortfallOf } from "./shortfall.js";

const MOST_NAMED = 4;

function amountText(millionths: number, { row: { unit } }: Quota): string {
  const amount = fromMillionths(millionths);
  return `${amount} ${unit ?? (amount === 1 ? "lease" : "leases")}`;
}

/** Such as "quota search (60 leases in 60s for each group)". */
export function quotaText(quota: Quota): string {
  const { name, window, per, label } = quota.row;
  const each = per === null ? "" : ` for each ${per === "LABEL" ? `${label} label` : per.toLowerCase()}`;
  return `quota ${name} (${amountText(quota.limit, quota)} ${window === null ? "at once" : `in ${window / 1_000}s`}${each})`;
}

export function quotasText(quotas: Iterable<Quota>, text = quotaText): string {
  const named = [...quotas].sort((a, b) => compareText(a.name, b.name));
  return listOf([...named.slice(0, MOST_NAMED).map(text), ...(named.length > MOST_NAMED ? ["others"] : [])], "or");
}

/** A caller may know its principal's own use, and nobody else's. */
function seesUse({ row }: Quota, { route, reader }: Inquiry): boolean {
  return reader === undefined && (!route.restricted || (row.per === "PRINCIPAL" && route.chain === undefined));
}

/** A count of leases cannot be cut. */
function costsThatFit({ row: { unit } }: Quota, room: number): Record<string, number> | undefined {
  return unit !== null && room > 0 ? { [unit]: fromMillionths(room) } : undefined;
}

function shortfallWords({ quota, key, cost, used, reserved, roomTime }: Shortfall, inquiry: Inquiry): ObstacleWords {
  const { name, row, limit } = quota;
  const byItself = row.window === null ? "when enough of its leases end" : "once the work ahead has had its room";
  const when = roomTime === undefined ? byItself : `at ${timeText(roomTime)}`;
  const noRoom = `${quotaText(quota)} has no room for ${amountText(cost, quota)}`;
  const wait = `wait for room in quota ${name}${howToWait(inquiry)}`;
  if (!seesUse(quota, inquiry)) return say(`${noRoom}; there will be ${when}`, wait);
  const kept = reserved > 0 ? `, and ${fromMillionths(reserved)} is kept for queued work` : "";
  const room = limit - used - reserved;
  const [fittingCosts, neededLimit] = [costsThatFit(quota, room), fromMillionths(used + reserved + cost)];
  const cheaper = fittingCosts ? `, cut the cost to ${amountText(room, quota)},` : "";
  return say(
    `${noRoom}: ${key === "" ? "its" : `for ${quote(key)} its`} use is ${fromMillionths(used)}${kept}; there will be room ${when}`,
    `${wait}${cheaper} or raise its limit to ${neededLimit}`,
    { fittingCosts, neededLimit },
  );
}

export const OVER_QUOTA: Check = {
  temporary: true,
  find(agent, inquiry) {
    if (inquiry.quotas.length === 0) return NONE;
    const findings: Finding[] = [];
    for (const quota of inquiry.quotas) {
      const shortfall = shortfallOf(quota, agent, inquiry);
      if (shortfall) findings.push({ quota, shortfall });
    }
    return findings;
  },
  explain: ({ shortfall }, _, inquiry) => shortfallWords(shortfall as Shortfall, inquiry),
  summarise: ({ route }, { quotas }) =>
    are(`over ${quotasText([...quotas].filter((each) => each.costOf(route) <= each.limit))}`),
};

export const COST_OVER_LIMIT: Check = {
  shownAs: "OVER_QUOTA",
  temporary: false,
  find: ({ group }, { quotas, route }) =>
    quotas.length === 0
      ? NONE
      : quotas.filter((quota) => quota.costOf(route) > quota.limit && quota.covers(group)).map((quota) => ({ quota })),
  explain(finding, _, { route }) {
    const quota = finding.quota as Quota;
    const cost = quota.costOf(route);
    const [fittingCosts, neededLimit] = [costsThatFit(quota, quota.limit), fromMillionths(cost)];
    const cheaper = fittingCosts ? `cut the cost to ${amountText(quota.limit, quota)}, or ` : "";
    return say(
      `the cost of ${amountText(cost, quota)} is above the limit of ${quotaText(quota)}`,
      `${cheaper}raise the limit of quota ${quota.name} to ${neededLimit}`,
      { fittingCosts, neededLimit },
    );
  },
  summarise: ({ route }, { quotas }) =>
    are(
      `under ${quotasText([...quotas].filter((each) => each.costOf(route) > each.limit))}, whose limit is below the cost`,
    ),
};
