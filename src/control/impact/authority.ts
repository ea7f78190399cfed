// What changed rules and quotas would allow that was not allowed before. It errs only towards saying too much.
import { matchesAny } from "../../core/capability/match.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { ALLOW_ALL } from "../../core/fleet/policy.js";
import type { QuotaRow, RuleRow } from "../../core/fleet/rows/policy.js";
import type { Change } from "../../core/fleet/rows/tables.js";
import { forEachOf, type Sliced } from "../../core/slices.js";
import { Effort, MATCHES_PER_LOOK } from "./routability.js";

const LISTS = ["principals", "capabilities", "groups"] as const;

/** Each of these principals, using each of these capabilities, through each of these groups. */
type Uses = Pick<RuleRow, (typeof LISTS)[number]>;

export interface Gain extends Uses {
  readonly kind: "rule" | "quota" | "binding";
  readonly name: string;
  /** In words, such as `allows` or `limits less`. */
  readonly change: string;
}

/** Only a `*` matches a `*`, so a pattern that matches another as text matches all that the other does. */
function covers(rule: Uses, uses: Uses): boolean {
  return LISTS.every((list) => uses[list].every((pattern) => matchesAny(rule[list], pattern)));
}

function patternsMeet(a: string, b: string): boolean {
  const [[aHead = "", ...aRest], [bHead = "", ...bRest]] = [a.split("*"), b.split("*")];
  const [aTail, bTail] = [aRest.at(-1), bRest.at(-1)];
  if (aTail === undefined || bTail === undefined) return false;
  return (aHead.startsWith(bHead) || bHead.startsWith(aHead)) && (aTail.endsWith(bTail) || bTail.endsWith(aTail));
}

export function listsMeet(a: readonly string[], b: readonly string[]): boolean {
  if (a.some((pattern) => matchesAny(b, pattern)) || b.some((pattern) => matchesAny(a, pattern))) return true;
  const wild = b.filter((pattern) => pattern.includes("*"));
  return a.some((one) => one.includes("*") && wild.some((other) => patternsMeet(one, other)));
}

function meets(rule: Uses, uses: Uses): boolean {
  return LISTS.every((list) => listsMeet(rule[list], uses[list]));
}

/** The uses that `other` leaves out, in up to three parts. */
function beyond({ principals, capabilities, groups }: Uses, other: Uses | null): Uses[] {
  let rest: Uses = { principals, capabilities, groups };
  if (!other) return [rest];
  const parts: Uses[] = [];
  for (const list of LISTS) {
    parts.push({ ...rest, [list]: rest[list].filter((pattern) => !matchesAny(other[list], pattern)) });
    rest = { ...rest, [list]: rest[list].filter((pattern) => matchesAny(other[list], pattern)) };
  }
  return parts.filter((part) => LISTS.every((list) => part[list].length > 0));
}

function ruleGains(name: string, before: RuleRow | null, row: RuleRow | null): Gain[] {
  const of = (effect: RuleRow["effect"], wide: RuleRow | null, narrow: RuleRow | null): Uses[] =>
    wide?.effect === effect ? beyond(wide, narrow?.effect === effect ? narrow : null) : [];
  return [
    ...of("ALLOW", row, before).map((uses): Gain => ({ kind: "rule", name, change: "allows", ...uses })),
    ...of("DENY", before, row).map((uses): Gain => ({ kind: "rule", name, change: "no longer denies", ...uses })),
  ];
}

function usesUnder({ principals, capabilities, groups }: QuotaRow): Uses {
  const orAll = (patterns: readonly string[]) => (patterns.length > 0 ? patterns : ALLOW_ALL.groups);
  return { principals: orAll(principals), capabilities: orAll(capabilities), groups: orAll(groups) };
}

/** Quotas that count different things cannot be compared, so neither is. */
function isAsStrict(quota: QuotaRow, other: QuotaRow): boolean {
  const countsAlike = (["per", "label", "unit"] as const).every((property) => quota[property] === other[property]);
  const lastsAsLong = quota.window === other.window || (quota.window ?? 0) > (other.window ?? Infinity);
  return (
    countsAlike && lastsAsLong && quota.limit <= other.limit && (quota.defaultCost ?? 0) >= (other.defaultCost ?? 0)
  );
}

function quotaGains(name: string, before: QuotaRow | null, row: QuotaRow | null): Gain[] {
  if (!before) return [];
  const freed = beyond(usesUnder(before), row && usesUnder(row));
  const gains = freed.map((uses): Gain => ({ kind: "quota", name, change: "no longer limits", ...uses }));
  if (row && !isAsStrict(row, before)) gains.push({ kind: "quota", name, change: "limits less", ...usesUnder(row) });
  return gains;
}

/** Leaves out what one row shows to be no gain, as when a rule is only renamed. Once the effort is spent, nothing is. */
export function* authorityGained(fleet: Fleet, changes: readonly Change[]): Sliced<Gain[]> {
  const gains: Gain[] = [];
  const [oldRules, oldQuotas] = [new Map<string, RuleRow | null>(), new Map<string, QuotaRow | null>()];
  yield* forEachOf(changes, ({ table, key, before, row }) => {
    if (table === "rule") {
      oldRules.set(key, before);
      gains.push(...ruleGains(key, before, row));
    } else if (table === "quota") {
      oldQuotas.set(key, before);
      gains.push(...quotaGains(key, before, row));
    }
  });
  if (gains.length === 0) return [];
  const [rules, quotas] = [[...fleet.rows("rule")], [...fleet.rows("quota")]];
  const earlierRules = [...rules.filter(({ name }) => !oldRules.has(name)), ...oldRules.values()];
  const effort = new Effort();

  function* isVoid(gain: Gain): Sliced<boolean> {
    const size = LISTS.reduce((sum, list) => sum + gain[list].length, 0);
    function* some<Row>(rows: readonly Row[], test: (row: Row) => boolean): Sliced<boolean> {
      for (const row of rows) {
        effort.add(size / MATCHES_PER_LOOK);
        if (test(row)) return true;
        yield;
      }
      return false;
    }
    const old = gain.kind === "quota" && oldQuotas.get(gain.name);
    if (old) return yield* some(quotas, (quota) => isAsStrict(quota, old) && covers(usesUnder(quota), gain));
    if (yield* some(rules, (rule) => rule.effect === "DENY" && covers(rule, gain))) return true;
    return gain.change === "allows"
      ? yield* some(earlierRules, (rule) => rule?.effect === "ALLOW" && covers(rule, gain))
      : !(yield* some(rules, (rule) => rule.effect === "ALLOW" && meets(rule, gain)));
  }

  const real: Gain[] = [];
  for (const gain of gains) if (effort.spent || !(yield* isVoid(gain))) real.push(gain);
  return real;
}

export function gainMessage({ principals, capabilities, groups, ...rest }: Gain) {
  return { ...rest, principals: [...principals], capabilities: [...capabilities], groups: [...groups] };
}
