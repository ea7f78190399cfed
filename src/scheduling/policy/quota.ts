import type { MessageInitShape } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { boundedText, DAY, enumFilter, ifSet, millisOf, SECOND, timestampOf } from "../../api/fields.js";
import type { NamedResource, Names } from "../../api/resource/declaration.js";
import { pageByText } from "../../api/resource/read.js";
import { READERS } from "../../api/service.js";
import { checkClean } from "../../core/capability/clean.js";
import { compile } from "../../core/capability/match.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { typingWarnings } from "../../core/capability/warnings.js";
import { amountOf, unitOf } from "../../core/fleet/costs.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { useOf } from "../../core/fleet/quota-use.js";
import type { QuotaRow } from "../../core/fleet/rows/policy.js";
import type { Limits } from "../../core/limits.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { type Quota, QuotaSchema, QuotaScope, QuotaScopeSchema } from "../../gen/caproute/v1/policy_pb.js";
import { instanceWarning, listOf, listsOf, listWarnings, samplesOf } from "./coverage.js";

const ALLOWANCES_SHOWN = 10;

function limitOf({ limit, unit }: Quota, field: string): number {
  if (limit === 0)
    throw invalid(field, "is 0 or unset; give a number above 0, or to stop the work altogether, a DENY rule");
  const amount = amountOf(limit, field);
  if (unit === "" && !Number.isInteger(amount))
    throw invalid(field, `is ${limit}, but with no unit each lease counts 1; give a whole number, or a longer window`);
  return amount;
}

function quotaOf(quota: Quota, field: string, limits: Limits): QuotaRow {
  const per = enumFilter<typeof QuotaScope>(QuotaScopeSchema, quota.per, `${field}.per`) ?? null;
  if (per === "LABEL" && quota.label === "")
    throw invalid(`${field}.label`, "is empty; name the label whose values get an allowance each");
  if (per !== "LABEL" && quota.label !== "")
    throw invalid(`${field}.label`, "is set, but per is not LABEL; set that, or leave it out");
  if (quota.unit === "" && quota.defaultCost !== undefined)
    throw invalid(
      `${field}.default_cost`,
      "is set, but with no unit each lease counts 1; give a unit, or leave it out",
    );
  return {
    name: normaliseName(quota.name, `${field}.name`),
    ...listsOf(quota, field, limits),
    groups: listOf(quota.groups, `${field}.groups`, limits),
    per,
    label: boundedText(quota.label, `${field}.label`, 63) || null,
    unit: ifSet(quota.unit, `${field}.unit`, unitOf) ?? null,
    defaultCost: quota.defaultCost === undefined ? null : amountOf(quota.defaultCost, `${field}.default_cost`),
    limit: limitOf(quota, `${field}.limit`),
    window: millisOf(quota.window, `${field}.window`, SECOND, 31 * DAY) ?? null,
  };
}

function quotaEntry(row: QuotaRow) {
  return {
    name: row.name,
    principals: [...row.principals],
    capabilities: [...row.capabilities],
    groups: [...row.groups],
    per: QuotaScope[row.per ?? "UNSPECIFIED"],
    label: row.label ?? "",
    unit: row.unit ?? "",
    defaultCost: row.defaultCost ?? undefined,
    limit: row.limit,
    window: row.window === null ? undefined : durationFromMs(row.window),
  };
}

export function quotaMessage(
  row: QuotaRow,
  fleet: Fleet,
  most = ALLOWANCES_SHOWN,
): MessageInitShape<typeof QuotaSchema> {
  const { fullest, count } = useOf(fleet, row.name, most);
  const allowances = fullest.map((use) => ({ ...use, roomTime: timestampOf(use.roomTime) }));
  return { used: fullest[0]?.used ?? 0, allowances, allowanceCount: count, ...quotaEntry(row) };
}

function groupWarning(pattern: string, fleet: Fleet, samples: readonly { group: string }[]): string | undefined {
  const matches = compile(pattern);
  const isUsed = pattern.includes("*") ? samples.some(({ group }) => matches(group)) : fleet.agents.isGroup(pattern);
  return isUsed
    ? undefined
    : (instanceWarning(pattern, fleet, "quota") ?? `${quote(pattern)} matches no group now, so it bounds nothing`);
}

/** `samples` has an agent of each kind. */
export function unmatchedGroups({ groups }: QuotaRow, fleet: Fleet, samples: readonly { group: string }[]): string[] {
  return groups.flatMap((pattern) => groupWarning(pattern, fleet, samples) ?? []);
}

function quotaWarnings(row: QuotaRow, fleet: Fleet): string[] {
  const { groups, unit, defaultCost, limit } = row;
  const samples = groups.some((pattern) => pattern.includes("*")) ? samplesOf(fleet) : [];
  const unmatched = unmatchedGroups(row, fleet, samples);
  const tooDear = unit !== null && (defaultCost ?? 1) > limit;
  const unstated = tooDear
    ? [`its default_cost is above its limit, so it refuses all work that states no cost in ${unit}`]
    : [];
  return [...listWarnings(row), ...typingWarnings(groups), ...unmatched, ...unstated];
}

export const quotas: NamedResource<QuotaRow, typeof QuotaSchema> & Names<"quota"> = {
  kind: "quota",
  key: "name",
  schema: QuotaSchema,
  home: { table: "quota" },
  fields: {
    name: "identity",
    principals: "shown",
    capabilities: "shown",
    groups: "shown",
    per: "shown",
    label: "shown",
    unit: "shown",
    defaultCost: "shown",
    limit: "shown",
    window: "shown",
  },
  inWords: ({ per, window }) => ({
    per: per?.toLowerCase() ?? null,
    window: window === null ? null : `${window / SECOND}s`,
  }),
  readers: READERS,
  nameOf: (row) => row.name,
  maySee: () => true,
  notFound: (name, field) =>
    new Rejection("QUOTA_NOT_FOUND", `${field} ${quote(name)} is not in this namespace; check the name`, { field }),
  related: () => undefined,
  message: (row, { fleet }) => quotaMessage(row, fleet),
  entry: quotaEntry,
  page: (context, request, asker) =>
    pageByText(context, quotas, request, asker, (row) => [
      row.name,
      ...row.principals,
      ...row.capabilities,
      ...row.groups,
    ]),
  rowOf: quotaOf,
  check({ name }, before, field) {
    if (!before) checkClean(`${field}.`, { name });
  },
  review: quotaWarnings,
};
