import type { MessageInitShape } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { boundedNumber, DAY, ifSet, millisOf, SECOND } from "../../api/fields.js";
import type { NamedResource, Names } from "../../api/resource/declaration.js";
import { pageByText } from "../../api/resource/read.js";
import { READERS } from "../../api/service.js";
import { checkClean } from "../../core/capability/clean.js";
import { normaliseName, normalisePattern } from "../../core/capability/normalise.js";
import { typingWarnings } from "../../core/capability/warnings.js";
import type { Agent } from "../../core/fleet/agent.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { Preference as Compiled, type Post } from "../../core/fleet/preference.js";
import type { PreferenceRow, Target, Tier } from "../../core/fleet/rows/policy.js";
import type { Limits } from "../../core/limits.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import {
  type Preference,
  PreferenceSchema,
  type Target as TargetMessage,
  type Tier as TierMessage,
} from "../../gen/caproute/v1/policy_pb.js";
import { instanceWarning, listsOf, listWarnings, samplesOf } from "./coverage.js";

const MOST_TIERS = 8;
const MOST_TARGETS = 32;
const MOST_WEIGHT = 1_000_000;

function checkCount(entries: readonly unknown[], field: string, most: number, remedy: string): void {
  if (entries.length === 0) throw invalid(field, `is empty; ${remedy}`);
  if (entries.length > most) throw invalid(field, `has ${entries.length} entries; give at most ${most}`);
}

function targetOf({ group, version, weight = 1 }: TargetMessage, field: string): Target {
  checkClean(`${field}.`, { group, version });
  return {
    group: ifSet(group, `${field}.group`, normalisePattern) ?? "",
    version: ifSet(version, `${field}.version`, normalisePattern) ?? "",
    weight: boundedNumber(weight, `${field}.weight`, 0, MOST_WEIGHT),
  };
}

function tierOf(tier: TierMessage, field: string): Tier {
  checkCount(tier.targets, `${field}.targets`, MOST_TARGETS, "give a target with a group or a version");
  const targets = tier.targets.map((target, at) => targetOf(target, `${field}.targets[${at}]`));
  const keys = targets.map(({ group, version }) => `${group || "*"}\n${version || "*"}`);
  const repeat = keys.findIndex((key, at) => keys.indexOf(key) < at);
  if (repeat >= 0)
    throw invalid(
      `${field}.targets[${repeat}]`,
      "has the group and version of an earlier one; keep one, with both weights",
    );
  if (targets.every(({ weight }) => weight === 0))
    throw invalid(`${field}.targets`, "all have the weight 0; give one of them more, or move the tier down");
  return { targets, spillAfter: millisOf(tier.spillAfter, `${field}.spill_after`, 0, DAY) ?? 0 };
}

function preferenceOf(preference: Preference, field: string, limits: Limits): PreferenceRow {
  checkCount(preference.tiers, `${field}.tiers`, MOST_TIERS, "give a tier with the targets to prefer");
  return {
    name: normaliseName(preference.name, `${field}.name`),
    ...listsOf(preference, field, limits),
    tiers: preference.tiers.map((tier, at) => tierOf(tier, `${field}.tiers[${at}]`)),
  };
}

function preferenceMessage({
  name,
  principals,
  capabilities,
  tiers,
}: PreferenceRow): MessageInitShape<typeof PreferenceSchema> {
  return {
    name,
    principals: [...principals],
    capabilities: [...capabilities],
    tiers: tiers.map(({ targets, spillAfter }) => ({
      targets: targets.map((target) => ({ ...target })),
      spillAfter: spillAfter > 0 ? durationFromMs(spillAfter) : undefined,
    })),
  };
}

function targetText({ tier, target: { group, version } }: Post): string {
  const parts = [group && `group ${quote(group)}`, version && `version ${quote(version)}`].filter(Boolean);
  return `the target ${parts.length > 0 ? `with ${parts.join(" and ")}` : "for all agents"} in tier ${tier + 1}`;
}

/** `samples` has an agent of each kind. */
export function unmatchedTargets(preference: Compiled, fleet: Fleet, samples: readonly Agent[]): string[] {
  const filled = new Set(samples.map((agent) => preference.postOf(agent.row)));
  return preference.posts
    .filter((post) => !filled.has(post))
    .map((post) => {
      const isShadowed = samples.some((agent) => post.matches(agent.row));
      const why = isShadowed
        ? "has no agent of its own: all that it matches are under an earlier or a more specific one"
        : "matches no agent now";
      return instanceWarning(post.target.group, fleet, "preference") ?? `${targetText(post)} ${why}`;
    });
}

/** Such as `1:("cheap" weight 9, "cheap" version "2.*"; spill after 30s)`. */
function tierText({ targets, spillAfter }: Tier, at: number): string {
  const each = targets.map(({ group, version, weight }) =>
    [
      group ? JSON.stringify(group) : "any group",
      version && `version ${JSON.stringify(version)}`,
      weight !== 1 && `weight ${weight}`,
    ]
      .filter(Boolean)
      .join(" "),
  );
  return `${at + 1}:(${each.join(", ")}${spillAfter > 0 ? `; spill after ${spillAfter / SECOND}s` : ""})`;
}

function preferenceWarnings(row: PreferenceRow, fleet: Fleet): string[] {
  const preference = new Compiled(row);
  const empty = unmatchedTargets(preference, fleet, samplesOf(fleet));
  return [...listWarnings(row), ...typingWarnings(preference.posts.map(({ target }) => target.group)), ...empty];
}

export const preferences: NamedResource<PreferenceRow, typeof PreferenceSchema> & Names<"preference"> = {
  kind: "preference",
  key: "name",
  schema: PreferenceSchema,
  home: { table: "preference" },
  fields: { name: "identity", principals: "shown", capabilities: "shown", tiers: "shown" },
  inWords: ({ tiers }) => ({ tiers: tiers.map(tierText) }),
  readers: READERS,
  nameOf: (row) => row.name,
  maySee: () => true,
  notFound: (name, field) =>
    new Rejection("PREFERENCE_NOT_FOUND", `${field} ${quote(name)} is not in this namespace; check the name`, {
      field,
    }),
  related: () => undefined,
  message: preferenceMessage,
  page: (context, request, asker) =>
    pageByText(context, preferences, request, asker, (row) => [
      row.name,
      ...row.principals,
      ...row.capabilities,
      ...row.tiers.flatMap(({ targets }) => targets.flatMap(({ group, version }) => [group, version])),
    ]),
  rowOf: preferenceOf,
  check({ name }, before, field) {
    if (!before) checkClean(`${field}.`, { name });
  },
  review: preferenceWarnings,
};
