import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import type { Context } from "../../api/context.js";
import { enumFilter, ifSet } from "../../api/fields.js";
import { foreignToken, pagerOf } from "../../api/paging.js";
import type { Asker } from "../../api/resource/declaration.js";
import { normaliseName, normalisePrincipal, normaliseRequirement } from "../../core/capability/normalise.js";
import { invalid } from "../../core/rejection.js";
import { compareText } from "../../core/words.js";
import {
  type DecisionKind,
  DecisionKindSchema,
  type ListDecisionsRequest,
  type ListDecisionsResponseSchema,
} from "../../gen/caproute/v1/audit_pb.js";
import { type Outcome, OutcomeSchema } from "../../gen/caproute/v1/routing_pb.js";
import { contains } from "../../store/contains.js";
import { LeaseEntity } from "../../store/entities/fleet.js";
import { DecisionEntity } from "../../store/entities/record.js";
import { boundOf, Ledger, numberOf, type Source, type Span } from "./ledger.js";
import { type DecisionMessage, decisionMessage, grantMessage } from "./message.js";
import { REPEAT_WINDOW } from "./record.js";

const LIST = "decisions";
const LATEST_TIME = Date.UTC(9_999, 0);

/** The sources that can hold a match, each with its conditions. */
function sourcesOf(request: ListDecisionsRequest): Source[] {
  const kind = enumFilter<typeof DecisionKind>(DecisionKindSchema, request.kind, "kind");
  const outcome = enumFilter<typeof Outcome>(OutcomeSchema, request.outcome, "outcome");
  const principal = ifSet(request.principal, "principal", normalisePrincipal);
  const agent = ifSet(request.agent, "agent", normaliseName);
  const capability = ifSet(request.capability, "capability", normaliseRequirement);

  const grants: object[] = [];
  const others: object[] = [];
  if (capability)
    for (const filters of [grants, others]) filters.push(contains("route", { requirements: [capability] }));
  if (principal) {
    grants.push({ route: { principal } });
    others.push({ $or: [{ route: { principal } }, { route: { principal: null }, actor: principal }] });
  }
  if (agent) {
    grants.push({ $or: [{ agent }, { group: agent }] });
    others.push(
      { change: { group: { $ne: null } } },
      { $or: [{ change: { name: agent } }, { change: { group: agent } }] },
    );
  }
  if (kind) others.push({ kind });
  if (outcome) others.push({ outcome });

  const sources: Source[] = [];
  if ((kind ?? "GRANT") === "GRANT" && (outcome ?? "GRANTED") === "GRANTED")
    sources.push({ table: "lease", filters: grants });
  if (kind !== "GRANT" && outcome !== "GRANTED")
    sources.push({ table: "decision", changesOnly: kind === "CHANGE" || agent !== undefined, filters: others });
  return sources;
}

function timeOf(time: Timestamp | undefined): number | undefined {
  return time && timestampMs(time);
}

function holdsRefusals({ table, changesOnly }: Source): boolean {
  return table === "decision" && !changesOnly;
}

/** Narrows a search to a start. A refusal that was repeated since then can be in an entry from a little before. */
async function since(
  start: number,
  ledger: Ledger,
  sources: readonly Source[],
  span: Span,
): Promise<{ from: number; sources: Source[] }> {
  const floor = await ledger.numberAt(start, span);
  // A request can name a time that neither a Date nor the database holds.
  const repeated = { lastTime: { $gte: Math.min(Math.max(start, 0), LATEST_TIME) } };
  return {
    from: sources.some(holdsRefusals) ? await ledger.numberAt(start - REPEAT_WINDOW, { ...span, to: floor }) : floor,
    sources: sources.map((source) =>
      holdsRefusals(source) ? { ...source, filters: [...(source.filters ?? []), repeated] } : { ...source, floor },
    ),
  };
}

async function load({ database }: Context, asker: Asker, ids: string[]): Promise<DecisionMessage[]> {
  const { namespace } = asker;
  if (ids.length === 0) return [];
  const em = database.for(asker).em();
  const where = { namespace, id: { $in: ids } };
  const grants = (await em.find(LeaseEntity, where)).map(grantMessage);
  const others = (await em.find(DecisionEntity, where)).map(decisionMessage);
  return [...grants, ...others].sort((a, b) => compareText(b.decisionId ?? "", a.decisionId ?? ""));
}

export async function listDecisions(
  context: Context,
  asker: Asker,
  request: ListDecisionsRequest,
): Promise<MessageInitShape<typeof ListDecisionsResponseSchema>> {
  const { namespace } = asker;
  const { after, size, tokenAfter } = pagerOf(request, LIST);
  if (after !== undefined && !/^[0-9a-f]{12}$/.test(after)) throw foreignToken();
  let sources = sourcesOf(request);
  const start = timeOf(request.startTime);
  const end = timeOf(request.endTime);
  if (start !== undefined && end !== undefined && end < start)
    throw invalid("end_time", "is before start_time; swap the two");
  await context.engine.catchUp(namespace);
  if (sources.length === 0) return {};

  const ledger = new Ledger(context.database.for(asker), namespace);
  let { from, to } = await ledger.whole();
  if (after !== undefined) to = Math.min(to, numberOf(after));
  if (end !== undefined) to = await ledger.numberAt(end, { from, to });
  if (start !== undefined) ({ from, sources } = await since(start, ledger, sources, { from, to }));
  const stretch = await ledger.stretch(sources, { from, to });
  const ids = await ledger.newest(sources, stretch, size + 1);
  const last = ids.length > size ? ids[size - 1] : undefined;
  const reached = last === undefined ? stretch.from : numberOf(last);
  return {
    decisions: await load(context, asker, ids.slice(0, size)),
    nextPageToken: reached > from ? tokenAfter(boundOf(reached)) : "",
  };
}
