import { hash } from "node:crypto";
import { SECOND } from "../../api/fields.js";
import { differenceIn, recordChange } from "../../api/resource/record.js";
import { DECLARED_FIELDS } from "../../core/commands/put-agent.js";
import { withDetailChanges } from "../../core/fleet/details.js";
import { differenceOf } from "../../core/fleet/difference.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { amountIn } from "../../core/fleet/quota.js";
import type { Refused } from "../../core/fleet/refused.js";
import type { AgentRow, ScorecardRow } from "../../core/fleet/rows/agents.js";
import type { Costs } from "../../core/fleet/rows/policy.js";
import type { Route } from "../../core/fleet/rows/request.js";
import type { Change, Rows } from "../../core/fleet/rows/tables.js";
import { isEjected } from "../../core/fleet/scorecards.js";
import { signatureOf } from "../../core/fleet/signature.js";
import { Memo } from "../../core/memo.js";
import type { Observer, Turn } from "../../engine/command.js";
import type { Engine } from "../../engine/engine.js";
import type { DecisionRow, RecordedChange, ResourceTable } from "../../store/entities/record.js";
import { FLEET_RESOURCES, isResourceTable } from "../fleet/resources.js";

/** The actor of what time brings about. */
const SERVER = "caproute";
/** Repeats of a refusal are counted in its entry for this long. */
export const REPEAT_WINDOW = 60 * SECOND;
const SEEN_AGAIN_AFTER = 300 * SECOND;
/** A step with no more changes than this is recorded without a pause. */
const FEW = 16;
const LONGEST_KEY = 512;

const AGENT_FIELDS = [
  ...DECLARED_FIELDS,
  "source",
  "disabled",
  "draining",
  "selfDraining",
  "downCapabilities",
  "stuckHandlers",
  "streamClosed",
  "online",
] as const;
const NEW_AGENT_FIELDS = AGENT_FIELDS.filter((field) => field !== "stuckHandlers");

function withLiveness(row: AgentRow | null): (AgentRow & { online: boolean }) | null {
  return row && { online: row.offlineTime === null, ...row };
}

/** An ejection's start and end, but not its trials. */
function ejectionChange(before: ScorecardRow | null, row: ScorecardRow | null): RecordedChange | undefined {
  const card = row ?? before;
  if (!card || isEjected(before) === isEjected(row)) return undefined;
  const { agent: name, group, patterns, caller, ejection } = card;
  const work = [`capabilities: ${patterns.join(" ")}`, ...(caller === null ? [] : [`caller: ${caller}`])];
  const [action, cause] = isEjected(row)
    ? (["CREATED", `evidence: ${ejection?.evidence}`] as const)
    : (["DELETED", `ended: ${row?.endReason ?? "the agent was deleted"}`] as const);
  return { table: "ejection", name, group, before: null, action, details: [...work, cause] };
}

function resourceChange<Table extends ResourceTable>(
  table: Table,
  name: string,
  before: Rows[Table] | null,
  row: Rows[Table] | null,
): RecordedChange {
  return { table, name, before, ...differenceIn(FLEET_RESOURCES[table], before, row) };
}

export function recordedChange({ table, key: name, before, row }: Change): RecordedChange | undefined {
  switch (table) {
    case "agent": {
      const difference = differenceOf(
        withLiveness(before),
        withLiveness(row),
        before ? AGENT_FIELDS : NEW_AGENT_FIELDS,
      );
      // Drift reads no details, and each entry would repeat them all.
      const kept = before?.details ? { ...before, details: null } : before;
      return {
        table,
        name,
        before: kept,
        group: (row ?? before)?.group,
        ...withDetailChanges(difference, before, row),
      };
    }
    case "groupSwitch": {
      // The row comes and goes, but the switches are always there.
      const off = { name, disabled: false, draining: false, setByFile: null };
      return { table, name, before, group: name, ...differenceOf(before ?? off, row ?? off, ["disabled", "draining"]) };
    }
    case "scorecard":
      return ejectionChange(before, row);
    default:
      return isResourceTable(table)
        ? resourceChange(table, name, before as Rows[ResourceTable], row as Rows[ResourceTable])
        : undefined;
  }
}

function idOf(key: string): string {
  return hash("sha256", key, "base64url").slice(0, 22);
}

/** What this replica has written lately. A turn sees its own entries, and others see them once it has committed. */
class Written<Value> {
  #committed = new Memo<Value>(() => 64);
  readonly #pending = new WeakMap<Turn, Map<string, Value>>();

  get(turn: Turn, key: string): Value | undefined {
    return this.#pending.get(turn)?.get(key) ?? this.#committed.peek(key);
  }

  forget(): void {
    this.#committed = new Memo<Value>(() => 64);
  }

  set(turn: Turn, key: string, value: Value): void {
    const pending = this.#pending.get(turn);
    if (pending) return void pending.set(key, value);
    const entries = new Map([[key, value]]);
    this.#pending.set(turn, entries);
    turn.afterCommit(() => {
      for (const entry of entries) this.#committed.set(...entry);
    });
  }
}

/**
 * What tells kinds of request apart by their costs: the units, the digits of the largest amount, and the limits that they
 * were held to. So a cost that fitted before a limit fell stays known beside the smaller ones that still do.
 */
function costClassOf({ quotas }: Fleet, route: Route, costs: Costs): string {
  const digits = Math.ceil(Math.log10(1 + Math.max(...Object.values(costs))));
  const limits = quotas.covering(route).flatMap(({ row }) => (amountIn(costs, row.unit ?? "") ? row.limit : []));
  return JSON.stringify([Object.keys(costs).sort(), digits, limits]);
}

/** The greater amount in each unit. It is `known` itself if `costs` has none above it. */
function greatest(known: Costs | undefined, costs: Costs | undefined): Costs | undefined {
  if (!known || !costs) return costs;
  const above = Object.entries(costs).filter(([unit, amount]) => amount > (amountIn(known, unit) ?? 0));
  return above.length === 0 ? known : { ...known, ...Object.fromEntries(above) };
}

/** These two bear only on ejections, which never decide whether work has a route. */
const UNTOLD = { caller: undefined, avoided: undefined };

/** Adds refusals, changes and the kinds of request seen to the commit that makes them. */
export function createRecorder(events?: Engine["events"]): Observer {
  const counted = new Written<Pick<DecisionRow, "id" | "createTime" | "count">>();
  const seen = new Written<{ readonly time: number; readonly costs: Costs | undefined }>();
  // Keys are hashed, so all go. That costs other namespaces one more write of each entry.
  events?.on("deleted", () => {
    counted.forget();
    seen.forget();
  });

  function see(turn: Turn, asked: Route, routable: boolean): void {
    const route = asked.caller || asked.avoided ? Object.assign({}, asked, UNTOLD) : asked;
    const { now, fleet } = turn.draft;
    const costClass = route.costs ? costClassOf(fleet, route, route.costs) : "";
    const key = `${turn.namespace}\n${routable}\n${signatureOf(route)}${costClass}`;
    // Hashing every grant's key would cost more than keeping the usual ones whole.
    const kept = key.length > LONGEST_KEY ? idOf(key) : key;
    const last = seen.get(turn, kept);
    const costs = greatest(last?.costs, route.costs);
    if (last && now - last.time < SEEN_AGAIN_AFTER && costs === last.costs) return;
    seen.set(turn, kept, { time: now, costs });
    const known = { ...route, costs, affinityKey: undefined };
    turn.history.upsert("seenRoute", { id: idOf(key), route: known, routable, seenTime: now });
  }

  function recordRefusal(turn: Turn, { route, terms, refusal }: Refused): void {
    const { owner, taskId, traceparent, labels, priority } = terms;
    const { draft } = turn;
    const { outcome, retryable, reason } = refusal;
    // Most requests state another cost or key. The entry keeps those of the last.
    const alike = { ...route, costs: undefined, affinityKey: undefined };
    const key = hash("sha256", JSON.stringify([turn.namespace, alike, owner, taskId, reason]), "base64url");
    const earlier = counted.get(turn, key);
    const entry =
      earlier && draft.now - earlier.createTime < REPEAT_WINDOW
        ? { ...earlier, count: earlier.count + 1 }
        : { id: draft.next().id, createTime: draft.now, count: 1 };
    counted.set(turn, key, entry);
    const told = {
      actor: owner,
      outcome,
      retryable,
      route,
      terms: labels || priority ? { labels, priority } : null,
      reason,
      taskId: taskId ?? null,
      traceparent: traceparent ?? null,
    };
    const row: DecisionRow = { ...entry, kind: "REFUSAL", lastTime: draft.now, ...told, change: null };
    turn.history.upsert("decision", row);
    see(turn, route, outcome === "BUSY");
  }

  function record(turn: Turn, change: Change, actor: string): void {
    if (change.table === "lease" && !change.before && change.row) see(turn, change.row.route, true);
    const recorded = recordedChange(change);
    if (recorded && recorded.action !== "UNCHANGED") recordChange(turn, recorded, actor);
  }

  return function* (turn, { actor = SERVER, changes, refusals }) {
    for (const change of changes) {
      record(turn, change, actor);
      if (changes.length > FEW) yield;
    }
    for (const refused of refusals) {
      recordRefusal(turn, refused);
      if (refusals.length > FEW) yield;
    }
  };
}
