import { create, type MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { claimOf } from "../../api/lanes.js";
import { namespaceOf } from "../../api/namespace.js";
import { MAX_PAGE_SIZE, type Range, rangeOf } from "../../api/paging.js";
import type { Applied } from "../../api/resource/section.js";
import type { Call } from "../../api/service.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { deleteAgent } from "../../core/commands/operate-agent.js";
import type { Draft } from "../../core/fleet/draft.js";
import type { Fleet } from "../../core/fleet/fleet.js";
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
import { appliedFields, fleetWrite } from "../fleet/apply-fleet.js";
import { FLEET_RESOURCES } from "../fleet/resources.js";
import { Effort, reasonFor, routabilityOf } from "./routability.js";
import { type Work, workMessage, workToCheck } from "./work.js";

type RouteChange = MessageInitShape<typeof RouteChangeSchema>;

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
  for (const [work, before] of earlier) {
    if (effort.spent) return { ...moves, cut: true };
    const after = yield* routabilityOf(fleet, work.route, effort);
    if (after === before) continue;
    const list = after > before ? moves.lost : moves.gained;
    const shown = list.length >= start && list.length < end;
    list.push(
      shown ? { work: workMessage(work), before, after, routingReason: reasonFor(fleet, work.route, effort) } : {},
    );
  }
  return moves;
}

function* withoutAgent(draft: Draft, name: string): Sliced<Applied> {
  const revoked = yield* deleteAgent(draft, name, true);
  const details = revoked === 0 ? [] : [`revokes ${countOf(revoked, "live lease")}, which needs force`];
  return { kind: "agent", name, action: "DELETED", details };
}

function withoutRule(draft: Draft, name: string, at: number): Applied {
  if (!draft.fleet.get("rule", name)) throw FLEET_RESOURCES.rule.notFound(name, `delete_rules[${at}]`);
  draft.remove("rule", name);
  return { kind: "rule", name, action: "DELETED", details: [] };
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
  const rules = request.deleteRules.map((name, at) => normaliseName(name, `delete_rules[${at}]`));
  const { work, truncated } = await workToCheck(context, call);
  const tried = (command: Command<Applied[]>): Command<MessageInitShape<typeof PreviewChangeResponseSchema>> => ({
    ...command,
    dryRun: true,
    *run(turn) {
      const { draft } = turn;
      const before = yield* routabilities(draft.fleet, work);
      const applied = [...(yield* sliced(command.run(turn)))];
      for (const name of agents) applied.push(yield* withoutAgent(draft, name));
      yield* mapInSlices(rules, (name, at) => applied.push(withoutRule(draft, name, at)));
      const { lost, gained, cut } = yield* movesSince(before, draft.fleet, range);
      return {
        ...(yield* appliedFields(applied, context.limits)),
        lostRoutes: lost.slice(range.start, range.end),
        gainedRoutes: gained.slice(range.start, range.end),
        nextPageToken: range.nextPageToken(lost, gained),
        truncated: truncated || cut || before.size < work.length,
      };
    },
  });
  return context.engine.transact(namespace, async (transaction) => tried(await body(transaction)), {
    ...options,
    claim: claimOf(call),
  });
}
