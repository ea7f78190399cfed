// The fixed sizes were measured on Node 20, and include a row's places in the fleet's maps and heaps.
import { innerWildcardsIn } from "../capability/match.js";
import { Tally } from "../shares.js";
import { lengthOfAll } from "./details.js";
import type { AgentRow } from "./rows/agents.js";
import type { PreferenceRow, QuotaRow, RuleRow } from "./rows/policy.js";
import type { Route, Terms } from "./rows/request.js";
import type { Rows, Table } from "./rows/tables.js";

/** A pattern's entry in an index, with its pool. Agents that declare the same pattern share one. */
const INDEXED_BYTES = 500;

/** The holder of what admins keep, and of work that the admin token asked for. */
const ADMINS = "";

function textBytes(text: string | null | undefined): number {
  return text ? 16 + 2 * text.length : 0;
}

export function textsBytes(texts: readonly string[] | undefined): number {
  let bytes = 0;
  if (texts) for (const text of texts) bytes += 24 + 2 * text.length;
  return bytes;
}

function routeBytes({
  requirements,
  principal,
  preferred,
  excluded,
  avoided,
  chain,
  costs,
  affinityKey,
}: Route): number {
  let bytes = textsBytes(requirements) + textBytes(principal);
  bytes += textsBytes(preferred) + textsBytes(excluded) + textsBytes(avoided);
  bytes += textBytes(affinityKey) + (costs ? 2 * textsBytes(Object.keys(costs)) : 0);
  if (chain) for (const { group, scope } of chain) bytes += 300 + textBytes(group) + textsBytes(scope);
  return bytes;
}

export function workBytes({ route, terms: { scope, labels, estimates } }: { route: Route; terms: Terms }): number {
  return (
    routeBytes(route) +
    150 * (estimates?.length ?? 0) +
    textsBytes(scope) +
    (labels ? textsBytes(Object.entries(labels).flat()) : 0)
  );
}

export function holderOfWork({ terms }: { terms: Terms }): string {
  return terms.tokenId ?? ADMINS;
}

function agentBytes(row: AgentRow): number {
  const texts = textsBytes([row.name, row.group, row.description, row.version, row.endpoint, row.processId ?? ""]);
  const lists = textsBytes(row.capabilities) + textsBytes(row.credentials) + textsBytes(row.downCapabilities);
  const details = row.details ? 200 * row.details.length + 2 * lengthOfAll(row.details) : 0;
  // A row from an older entry of the log has neither.
  const address = 2 * ((row.endpointBinding?.length ?? 0) + (row.endpointTenant?.length ?? 0));
  return 500 + texts + address + lists + details + INDEXED_BYTES * row.capabilities.length;
}

function listedPatterns({
  principals,
  capabilities,
  groups = [],
}: RuleRow | QuotaRow | (PreferenceRow & { groups?: undefined })): string[] {
  return [...principals, ...capabilities, ...groups];
}

function indexedBytes(patterns: readonly string[]): number {
  return patterns.reduce((sum, text) => sum + INDEXED_BYTES + textBytes(text), 500);
}

interface Measure<Row> {
  bytes(row: Row): number;
  /** Unset means the admins. */
  holder?(row: Row): string;
  patterns?(row: Row): readonly string[];
}

/** The tables that are left out have at most one small row for each agent. */
const MEASURES: { readonly [T in Table]?: Measure<Rows[T]> } = {
  rule: { bytes: (rule) => indexedBytes(listedPatterns(rule)), patterns: listedPatterns },
  quota: { bytes: (quota) => indexedBytes(listedPatterns(quota)), patterns: listedPatterns },
  preference: {
    bytes: (row) =>
      indexedBytes([
        ...listedPatterns(row),
        ...row.tiers.flatMap(({ targets }) => targets.map(({ group, version }) => group + version)),
      ]),
    patterns: listedPatterns,
  },
  charge: {
    bytes: ({ meter, key }) => 500 + textBytes(meter) + textBytes(key),
    holder: ({ tokenId }) => tokenId ?? ADMINS,
  },
  executor: { bytes: ({ name, settingsUrl, credentials }) => 200 + textsBytes([name, settingsUrl, ...credentials]) },
  groupSwitch: { bytes: ({ name }) => 200 + textBytes(name) },
  // A row does not name the token that registered it, but an AGENT token is for one group.
  agent: {
    bytes: agentBytes,
    patterns: (row) => row.capabilities,
    holder: ({ source, group }) => (source === "CODE" ? `agent:${group}` : ADMINS),
  },
  lease: {
    bytes: (lease) => 600 + workBytes(lease) + textBytes(lease.reason) + 8 * lease.matched.length,
    holder: holderOfWork,
  },
  // Its bucket's key spells the route out again.
  waiter: { bytes: (waiter) => 1_200 + workBytes(waiter) + routeBytes(waiter.route), holder: holderOfWork },
  task: {
    bytes: (task) =>
      task.attempts.reduce(
        (bytes, { error }) => bytes + 200 + textBytes(error),
        400 + workBytes(task) + textBytes(task.reason),
      ),
    holder: holderOfWork,
  },
};

export function bytesOf<T extends Table>(table: T, row: Rows[T] | undefined): number {
  return (row && MEASURES[table]?.bytes(row)) ?? 0;
}

export function holderOf<T extends Table>(table: T, row: Rows[T]): string {
  return MEASURES[table]?.holder?.(row) ?? ADMINS;
}

/** A running estimate of the heap that a fleet's rows take. */
export class Footprint {
  /** A holder is counted as if it shared no pattern with anyone. */
  readonly byHolder = new Tally<string>();
  readonly wildcardsByHolder = new Tally<string>();
  #declaredPatterns = 0;

  constructor(private readonly index: { readonly size: number }) {}

  get bytes(): number {
    return this.byHolder.total - INDEXED_BYTES * (this.#declaredPatterns - this.index.size);
  }

  count<T extends Table>(table: T, row: Rows[T] | undefined, sign: 1 | -1): void {
    if (!row) return;
    this.byHolder.add(holderOf(table, row), sign * bytesOf(table, row));
    if (table === "agent") this.#declaredPatterns += sign * (row as AgentRow).capabilities.length;
    const patterns = MEASURES[table]?.patterns?.(row);
    if (patterns) this.wildcardsByHolder.add(holderOf(table, row), sign * innerWildcardsIn(patterns));
  }
}
