import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import type { Context } from "../../api/context.js";
import { enumFilter, ifSet } from "../../api/fields.js";
import { foreignToken, pagerOf } from "../../api/paging.js";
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
import { LeaseEntity } from "../../store/entities/fleet.js";
import { DecisionEntity } from "../../store/entities/record.js";
import { literal, toMillis } from "../../store/sql.js";
import { boundOf, Ledger, numberOf, type Source, type Span } from "./ledger.js";
import { type DecisionMessage, decisionMessage, grantMessage } from "./message.js";
import { REPEAT_WINDOW } from "./record.js";

const LIST = "decisions";

interface Filtered extends Source {
  readonly filters: readonly string[];
}

/** The sources that can hold a match, each with its conditions. */
function sourcesOf(request: ListDecisionsRequest): Filtered[] {
  const kind = enumFilter<typeof DecisionKind>(DecisionKindSchema, request.kind, "kind");
  const outcome = enumFilter<typeof Outcome>(OutcomeSchema, request.outcome, "outcome");
  const principal = ifSet(request.principal, "principal", normalisePrincipal);
  const agent = ifSet(request.agent, "agent", normaliseName);
  const capability = ifSet(request.capability, "capability", normaliseRequirement);

  const shared = capability ? [`route->'requirements' @> to_jsonb(${literal(capability)}::text)`] : [];
  const grants = [...shared];
  const others = [...shared];
  if (principal) {
    grants.push(`route->>'principal' = ${literal(principal)}`);
    others.push(`coalesce(route->>'principal', actor) = ${literal(principal)}`);
  }
  if (agent) {
    grants.push(`${literal(agent)} in (agent, "group")`);
    others.push(`change->>'group' is not null and ${literal(agent)} in (change->>'name', change->>'group')`);
  }
  if (kind) others.push(`kind = ${literal(kind)}`);
  if (outcome) others.push(`outcome = ${literal(outcome)}`);

  const sources: Filtered[] = [];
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
  sources: readonly Filtered[],
  span: Span,
): Promise<{ from: number; sources: Filtered[] }> {
  const floor = await ledger.numberAt(start, span);
  const repeated = `${toMillis("last_time")} >= ${start}`;
  return {
    from: sources.some(holdsRefusals) ? await ledger.numberAt(start - REPEAT_WINDOW, { ...span, to: floor }) : floor,
    sources: sources.map((source) =>
      holdsRefusals(source) ? { ...source, filters: [...source.filters, repeated] } : { ...source, floor },
    ),
  };
}

async function load({ database }: Context, namespace: string, ids: string[]): Promise<DecisionMessage[]> {
  if (ids.length === 0) return [];
  const em = database.orm.em.fork();
  const where = { namespace, id: { $in: ids } };
  const grants = (await em.find(LeaseEntity, where)).map(grantMessage);
  const others = (await em.find(DecisionEntity, where)).map(decisionMessage);
  return [...grants, ...others].sort((a, b) => compareText(b.decisionId ?? "", a.decisionId ?? ""));
}

export async function listDecisions(
  context: Context,
  namespace: string,
  request: ListDecisionsRequest,
): Promise<MessageInitShape<typeof ListDecisionsResponseSchema>> {
  const { after, size, tokenAfter } = pagerOf(request, LIST);
  if (after !== undefined && !/^[0-9a-f]{12}$/.test(after)) throw foreignToken();
  let sources = sourcesOf(request);
  const start = timeOf(request.startTime);
  const end = timeOf(request.endTime);
  if (start !== undefined && end !== undefined && end < start)
    throw invalid("end_time", "is before start_time; swap the two");
  await context.engine.catchUp(namespace);
  if (sources.length === 0) return {};

  const ledger = new Ledger(context.database, namespace);
  let { from, to } = await ledger.whole();
  if (after !== undefined) to = Math.min(to, numberOf(after));
  if (end !== undefined) to = await ledger.numberAt(end, { from, to });
  if (start !== undefined) ({ from, sources } = await since(start, ledger, sources, { from, to }));
  const stretch = await ledger.stretch(sources, { from, to });
  const newest = `order by id desc limit ${size + 1}`;
  const selects = sources.map(
    (source) => `select id ${[ledger.rows(source, stretch), ...source.filters].join(" and ")} ${newest}`,
  );
  const ids = (await ledger.ask(selects, "id", newest)).map(({ id }) => String(id));
  const last = ids.length > size ? ids[size - 1] : undefined;
  const reached = last === undefined ? stretch.from : numberOf(last);
  return {
    decisions: await load(context, namespace, ids.slice(0, size)),
    nextPageToken: reached > from ? tokenAfter(boundOf(reached)) : "",
  };
}
