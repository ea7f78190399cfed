import { create, type MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { claimOf } from "../../api/lanes.js";
import { namespaceOf } from "../../api/namespace.js";
import { MAX_PAGE_SIZE, type Range, rangeOf } from "../../api/paging.js";
import { differenceIn } from "../../api/resource/record.js";
import type { Applied } from "../../api/resource/section.js";
import type { Call } from "../../api/service.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { deleteAgent } from "../../core/commands/operate-agent.js";
import type { Draft } from "../../core/fleet/draft.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { Preferences } from "../../core/fleet/preferences.js";
import type { PreferenceRow } from "../../core/fleet/rows.js";
import { invalid } from "../../core/rejection.js";
import { mapInSlices, type Sliced, sliced } from "../../core/slices.js";
import { countOf, quote } from "../../core/words.js";
import type { Command } from "../../engine/command.js";
import { ApplyFleetRequestSchema } from "../../gen/caproute/v1/admin_pb.js";
import type {
  PreviewChangeRequest,
  PreviewChangeResponseSchema,
  Routability,
  RouteChangeSchema,
} from "../../gen/caproute/v1/audit_pb.js";
import { preferences } from "../../scheduling/policy/preference.js";
import { appliedFields, fleetWrite } from "../fleet/apply-fleet.js";
import { FLEET_RESOURCES } from "../fleet/resources.js";
import { coveredWork } from "./covered.js";
import { Destinations } from "./moved.js";
import { Effort, reasonFor, routabilityOf } from "./routability.js";
import { firstOfItsKind, type Work, workMessage, workToCheck } from "./work.js";

type RouteChange = MessageInitShape<typeof RouteChangeSchema>;

const MOST_EFFECTS = 1_000;

interface Deletion {
  readonly table: "rule" | "quota" | "preference";
  readonly name: string;
  readonly field: string;
}

interface Moves {
  /** Those outside the page are left empty, since a reason is costly. */
  readonly lost: RouteChange[];
  readonly gained: RouteChange[];
  readonly cut: boolean;
}

function* routabilities(fleet: Fleet, list: readonly Work[]): Sliced<Map<Work, Routability>> {
  const effort = new Effort();
  const found = new Map<Work, Routability>();
  for (const work of list) if (!effort.spent) found.set(work, yield* routabilityOf(fleet, work.route, effort));
  return found;
}

function* movesSince(earlier: ReadonlyMap<Work, Routability>, fleet: Fleet, { start, end }: Range): Sliced<Moves> {
  const effort = new Effort();
  const moves: Moves = { lost: [], gained: [], cut: false };
  const [isFirstLost, isFirstGained] = [firstOfItsKind(), firstOfItsKind()];
  for (const [work, before] of earlier) {
    if (effort.spent) return { ...moves, cut: true };
    const after = yield* routabilityOf(fleet, work.route, effort);
    if (after === before || !(after > before ? isFirstLost : isFirstGained)(work)) continue;
    const list = after > before ? moves.lost : moves.gained;
    const shown = list.length >= start && list.length < end;
    const reason = shown && (yield* fleet.agents.partitions.patiently(() => reasonFor(fleet, work.route, effort)));
    list.push(reason === false ? {} : { work: workMessage(work), before, after, routingReason: reason });
  }
  return moves;
}

function* withoutAgent(draft: Draft, name: string): Sliced<Applied> {
  const revoked = yield* deleteAgent(draft, name, true);
  const details = revoked === 0 ? [] : [`revokes ${countOf(revoked, "live lease")}, which needs force`];
  return { kind: "agent", name, action: "DELETED", details };
}

function without(draft: Draft, { table, name, field }: Deletion): Applied {
  if (!draft.fleet.get(table, name)) throw FLEET_RESOURCES[table].notFound(name, field);
  draft.remove(table, name);
  return { kind: table, name, action: "DELETED", details: [] };
}

function deletionsOf({ deleteRules, deleteQuotas, deletePreferences }: PreviewChangeRequest): Deletion[] {
  const of = (table: Deletion["table"], names: readonly string[]): Deletion[] =>
    names.map((name, at) => {
      const field = `delete_${table}s[${at}]`;
      return { table, name: normaliseName(name, field), field };
    });
  return [...of("rule", deleteRules), ...of("quota", deleteQuotas), ...of("preference", deletePreferences)];
}

/** The preferences that a change alters or deletes, as they are and as they would be. */
function* touchedPreferences(
  fleet: Fleet,
  rows: readonly PreferenceRow[],
  deletions: readonly Deletion[],
): Sliced<Preferences[]> {
  const [before, after] = [new Preferences(), new Preferences()];
  const touch = (name: string, row: PreferenceRow | null): void => {
    const stored = fleet.get("preference", name) ?? null;
    if (differenceIn(preferences, stored, row).action === "UNCHANGED") return;
    before.apply(name, stored);
    after.apply(name, row);
  };
  yield* mapInSlices(rows, (row) => touch(row.name, row));
  yield* mapInSlices(deletions, ({ table, name }) => table === "preference" && touch(name, null));
  return [before, after];
}

/** A page of a list that only informs, so that reaching a bound is a warning and rules out no lost route. */
function effectsOf<Entry extends { work: Work }>(
  what: string,
  found: { entries: Entry[]; cut: boolean },
  range: Range,
) {
  const all = found.entries.slice(0, MOST_EFFECTS);
  return {
    all,
    page: all.slice(range.start, range.end).map((entry) => ({ ...entry, work: workMessage(entry.work) })),
    warnings: found.cut || all.length < found.entries.length ? [`more work may be ${what} than is listed`] : [],
  };
}

export async function previewChange(
  context: Context,
  call: Call,
  request: PreviewChangeRequest,
): Promise<MessageInitShape<typeof PreviewChangeResponseSchema>> {
  const { namespace, caller } = call;
  const file = request.fleet ?? create(ApplyFleetRequestSchema);
  if (file.namespace !== "" && namespaceOf(file.namespace, caller) !== namespace)
    throw invalid(
      "fleet.namespace",
      `is ${quote(file.namespace)}, but the request is for ${namespace}; make them agree`,
    );
  const range = rangeOf(request, "preview", MAX_PAGE_SIZE);
  const { body, options } = await context.engine.inSlices(fleetWrite(file, call, context));
  const agents = request.deleteAgents.map((name, at) => normaliseName(name, `delete_agents[${at}]`));
  const deletions = deletionsOf(request);
  const preferred = await context.engine.inSlices(
    mapInSlices(file.preferences, (each, at) => preferences.rowOf(each, `preferences[${at}]`, context.limits)),
  );
  const { work, truncated } = await workToCheck(context, call);
  const tried = (command: Command<Applied[]>): Command<MessageInitShape<typeof PreviewChangeResponseSchema>> => ({
    ...command,
    dryRun: true,
    *run(turn) {
      const { draft } = turn;
      const before = yield* routabilities(draft.fleet, work);
      const touched = yield* touchedPreferences(draft.fleet, preferred, deletions);
      const destinations = yield* Destinations.of(draft.fleet, work, touched);
      const applied = [...(yield* sliced(command.run(turn)))];
      for (const name of agents) applied.push(yield* withoutAgent(draft, name));
      yield* mapInSlices(deletions, (deletion) => applied.push(without(draft, deletion)));
      const { lost, gained, cut } = yield* movesSince(before, draft.fleet, range);
      const quotas = applied.flatMap(({ kind, name, action }) =>
        kind === "quota" && action !== "UNCHANGED" ? name : [],
      );
      const covered = effectsOf("under a quota", yield* coveredWork(draft.fleet, work, new Set(quotas)), range);
      const moved = effectsOf("moved", yield* destinations.movedIn(draft.fleet), range);
      const { changes, warnings } = yield* appliedFields(applied, context.limits);
      return {
        changes,
        warnings: [...warnings, ...covered.warnings, ...moved.warnings],
        coveredWork: covered.page,
        movedWork: moved.page,
        lostRoutes: lost.slice(range.start, range.end),
        gainedRoutes: gained.slice(range.start, range.end),
        nextPageToken: range.nextPageToken(lost, gained, covered.all, moved.all),
        truncated: truncated || cut || before.size < work.length,
      };
    },
  });
  return context.engine.transact(namespace, async (transaction) => tried(await body(transaction)), {
    ...options,
    claim: claimOf(call),
  });
}
