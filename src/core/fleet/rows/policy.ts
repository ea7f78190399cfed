// The rows of what an operator sets, and of what quotas and preferences have counted.

export interface RuleRow {
  readonly name: string;
  readonly effect: "ALLOW" | "DENY";
  readonly principals: readonly string[];
  readonly capabilities: readonly string[];
  readonly groups: readonly string[];
}

/** An empty list matches all. */
export interface QuotaRow {
  readonly name: string;
  readonly principals: readonly string[];
  readonly capabilities: readonly string[];
  readonly groups: readonly string[];
  readonly per: "PRINCIPAL" | "GROUP" | "AGENT" | "LABEL" | null;
  readonly label: string | null;
  readonly unit: string | null;
  readonly defaultCost: number | null;
  readonly limit: number;
  readonly window: number | null;
}

/** Amounts by unit. */
export type Costs = Readonly<Record<string, number>>;

/** Names one of a quota's allowances. */
export interface AllowanceKey {
  /** The quota's name and what it counts, so that a change to its limit or its lists keeps its use. */
  readonly meter: string;
  readonly key: string;
}

/** What one allowance admitted within a sixty-fourth of its window. It counts until a window after the last of that. */
export interface ChargeRow extends AllowanceKey {
  readonly id: string;
  readonly millionths: number;
  readonly createTime: number;
  /** Under the window that its quota had at its last grant. If that has changed, so has the time for which it counts. */
  readonly expireTime: number;
  readonly window: number;
  /** The token of its first lease, against whose share of memory it counts. */
  readonly tokenId: string | null;
}

/** A lease's estimate in a charge, for `used` to replace. */
export interface Estimate {
  readonly quota: string;
  readonly chargeId: string;
  readonly millionths: number;
}

/** Room that is kept for a waiter with a large cost, on its way to one agent. */
export interface Claim {
  readonly agent: string;
  readonly allowances: readonly (AllowanceKey & { readonly millionths: number })[];
}

/** An empty pattern matches all. */
export interface Target {
  readonly group: string;
  readonly version: string;
  readonly weight: number;
}

export interface Tier {
  readonly targets: readonly Target[];
  readonly spillAfter: number;
}

/** An empty list matches all. */
export interface PreferenceRow {
  readonly name: string;
  readonly principals: readonly string[];
  readonly capabilities: readonly string[];
  readonly tiers: readonly Tier[];
}

/** How much work a preference has split by weight, from which its next pick follows. */
export interface SplitRow {
  readonly preference: string;
  readonly count: number;
}

export interface ExecutorRow {
  readonly name: string;
  readonly remote: boolean;
  readonly credentials: readonly string[];
  readonly settingsUrl: string;
}

export interface SettingRow {
  readonly name: "default_agent" | "ejection";
  readonly value: string;
}
