import { hash } from "node:crypto";
import { create, type MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { claimOf } from "../../api/lanes.js";
import { MAX_PAGE_SIZE, type Range, rangeOf } from "../../api/paging.js";
import type { Applied } from "../../api/resource/section.js";
import type { Call } from "../../api/service.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { deleteAgent } from "../../core/commands/operate-agent.js";
import type { Draft, Mark } from "../../core/fleet/draft.js";
import type { Limits } from "../../core/limits.js";
import { forEachOf, mapInSlices, type Sliced, sliced } from "../../core/slices.js";
import type { Turn } from "../../engine/command.js";
import { ApplyFleetRequestSchema } from "../../gen/caproute/v1/admin_pb.js";
import type { PreviewChangeRequest, PreviewChangeResponseSchema } from "../../gen/caproute/v1/audit_pb.js";
import { TaskState } from "../../gen/caproute/v1/task_pb.js";
import { routeMessage } from "../../scheduling/leases/message.js";
import { appliedFields, fleetWrite } from "../fleet/apply-fleet.js";
import { checkLapsing } from "../fleet/consequences.js";
import { FLEET_RESOURCES } from "../fleet/resources.js";
import { gainMessage } from "../impact/authority.js";
import { type Impact, type Measured, withImpact } from "../impact/impact.js";
import { keyOfMove, routeChanges } from "../impact/routes.js";
import { type Work, workMessage } from "../impact/work.js";
import { coveredWork } from "./covered.js";
import { movedWork } from "./moved.js";
import { checkNamespace, revocationDetails, trialsOf } from "./writes.js";

type Preview = MessageInitShape<typeof PreviewChangeResponseSchema> & { warnings: string[] };

const MOST_EFFECTS = 1_000;
const UNDONE_A_SLICE = 64;

interface Deletion {
  readonly table: "rule" | "quota" | "preference";
  readonly name: string;
  readonly field: string;
}

function* withoutAgent(draft: Draft, name: string): Sliced<Applied> {
  const details = revocationDetails(yield* deleteAgent(draft, name, true));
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

/** A sum, so that the order of the lists does not count. */
function* digestOf({ lost, authority, revoked, endedTasks }: Impact): Sliced<string> {
  const keys = new Set<string>();
  yield* forEachOf(lost, (move) => keys.add(keyOfMove(move)));
  yield* forEachOf(authority, (gain) => keys.add(JSON.stringify(gain)));
  yield* forEachOf(revoked, ({ lease, atRenewal }) => keys.add(`lease ${atRenewal} ${lease.group}`));
  yield* forEachOf(endedTasks, ({ state, group }) => keys.add(`task ${state} ${group}`));
  let sum = 0n;
  yield* forEachOf(keys, (key) => {
    sum += hash("sha256", key, "buffer").readBigUInt64BE();
  });
  return BigInt.asUintN(64, sum).toString(16).padStart(16, "0");
}

/** The engine would undo it in one piece, and a change can end 100,000 tasks. */
function* undone(draft: Draft, start: Mark): Sliced<void> {
  for (let at = draft.mark().changes; at > start.changes; at -= UNDONE_A_SLICE)
    yield draft.undo({ ...start, changes: Math.max(start.changes, at - UNDONE_A_SLICE) });
}

function* previewOf(
  { draft }: Turn,
  start: Mark,
  { result: applied, impact }: Measured<Applied[]>,
  range: Range,
  limits: Limits,
): Sliced<Preview> {
  const { fleet } = draft;
  const { lost, gained, authority, revoked, endedTasks } = impact;
  const page = <Entry>(list: readonly Entry[]): Entry[] => list.slice(range.start, range.end);
  const lostRoutes = yield* routeChanges(fleet, page(lost));
  const gainedRoutes = yield* routeChanges(fleet, page(gained));
  const idle = impact.resumed.map(
    ({ work }) => `trigger ${work.triggerName ?? work.triggerId} would fire, but no agent can take its task`,
  );
  const quotas = applied.flatMap(({ kind, name, action }) => (kind === "quota" && action !== "UNCHANGED" ? name : []));
  const covered = effectsOf("under a quota", yield* coveredWork(fleet, impact.work, new Set(quotas)), range);
  const moved = effectsOf("moved", yield* movedWork(fleet, impact, undone(draft, start)), range);
  const { changes, kept, warnings } = yield* appliedFields(applied, limits);
  return {
    changes,
    kept,
    warnings: [...warnings, ...idle, ...covered.warnings, ...moved.warnings],
    lostRoutes,
    gainedRoutes,
    coveredWork: covered.page,
    movedWork: moved.page,
    gainedAuthority: page(authority).map(gainMessage),
    revokedLeases: page(revoked).map(({ lease: { id, agent, route, terms }, reason, atRenewal }) => ({
      leaseId: id,
      agent,
      route: routeMessage(route),
      taskId: terms.taskId,
      reason,
      atRenewal,
    })),
    endedTasks: page(endedTasks).map(({ id, state, error }) => ({
      taskId: id,
      state: TaskState[state],
      error: error ?? "",
    })),
    totals: {
      lostRouteCount: lost.length,
      gainedRouteCount: gained.length,
      strandedWaiterCount: lost.reduce((sum, { work }) => sum + (work.waiters?.length ?? 0), 0),
      gainedAuthorityCount: authority.length,
      revokedLeaseCount: revoked.length,
      endedTaskCount: endedTasks.length,
    },
    digest: yield* digestOf(impact),
    nextPageToken: range.nextPageToken(lost, gained, covered.all, moved.all, authority, revoked, endedTasks),
    truncated: impact.truncated,
  };
}

export async function previewChange(context: Context, call: Call, request: PreviewChangeRequest): Promise<Preview> {
  const file = { ...(request.fleet ?? create(ApplyFleetRequestSchema)), validateOnly: true };
  checkNamespace(file.namespace, "fleet.namespace", call);
  const range = rangeOf(request, "preview", MAX_PAGE_SIZE);
  const { body, options } = await context.engine.inSlices(fleetWrite(file, call, context));
  const agents = request.deleteAgents.map((name, at) => normaliseName(name, `delete_agents[${at}]`));
  const deletions = deletionsOf(request);
  const trials = await trialsOf(context, call, request.writes);
  const measured = await withImpact(context, call, async (transaction) => {
    const command = await body(transaction);
    const writes = await trials.stage(transaction);
    return {
      ...command,
      *run(turn) {
        const applied = [...(yield* sliced(command.run(turn)))];
        for (const name of agents) applied.push(yield* withoutAgent(turn.draft, name));
        yield* mapInSlices(deletions, (deletion) => applied.push(without(turn.draft, deletion)));
        return applied.concat(yield* writes(turn));
      },
    };
  });
  const preview = await context.engine.transact<Preview>(
    call.namespace,
    async (transaction) => {
      const command = await measured(transaction);
      return {
        ...command,
        dryRun: true,
        *run(turn) {
          const start = turn.draft.mark();
          const outcome = yield* sliced(command.run(turn));
          const plan = yield* previewOf(turn, start, outcome, range, context.limits);
          return { ...plan, warnings: [...plan.warnings, ...checkLapsing(file, outcome.impact)] };
        },
      };
    },
    { ...options, creates: options.creates || trials.creates, claim: claimOf(call) },
  );
  return { ...preview, warnings: [...(await trials.warnings()), ...preview.warnings] };
}
