import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import type { Context } from "../../api/context.js";
import { boundedText, enumFilter, idOf, ifSet } from "../../api/fields.js";
import { boundOf, Ledger, type Span } from "../../api/ledger.js";
import { pagerOf } from "../../api/paging.js";
import type { Asker } from "../../api/resource/declaration.js";
import { olderKeys } from "../../api/stored-page.js";
import { traceparentOf } from "../../api/traceparent.js";
import { normaliseName, normalisePrincipal, normaliseRequirement } from "../../core/capability/normalise.js";
import type { LeaseRow } from "../../core/fleet/rows/work.js";
import { invalid } from "../../core/rejection.js";
import {
  type DecisionKind,
  DecisionKindSchema,
  type ListDecisionsRequest,
  type ListDecisionsResponseSchema,
} from "../../gen/caproute/v1/audit_pb.js";
import { type Outcome, OutcomeSchema } from "../../gen/caproute/v1/routing_pb.js";
import { labelsOf } from "../../scheduling/leases/request.js";
import { DecisionEntity, type DecisionRow } from "../../store/entities/record.js";
import { LeaseEntity } from "../../store/entities/work.js";
import { contains, type Fragment, instant, sql, withId } from "../../store/fragment.js";
import { type Source, scanRows } from "../../store/scan.js";
import { idsIn } from "../../telemetry/context.js";
import { decisionMessage, grantMessage } from "./message.js";
import { REPEAT_WINDOW } from "./record.js";

const LATEST_TIME = Date.UTC(9_999, 0);

export function changesOf(namespace: string): Fragment {
  return sql`namespace = ${namespace} and kind = 'CHANGE'`;
}

function traceIdOf(text: string, field: string): string {
  const lower = text.trim().toLowerCase();
  const traceparent = traceparentOf(lower);
  if (traceparent) return idsIn(traceparent).traceId;
  if (/^[0-9a-f]{32}$/.test(lower)) return lower;
  throw invalid(field, "is not a trace id; give its 32 hex digits, or a whole traceparent");
}

/** The sources that can hold a match, each with its conditions. */
function sourcesOf(request: ListDecisionsRequest, namespace: string): Source[] {
  const changeKind = boundedText(request.changeKind, "change_kind", 128);
  const changeName = boundedText(request.changeName, "change_name", 1_024);
  const kind =
    enumFilter<typeof DecisionKind>(DecisionKindSchema, request.kind, "kind") ??
    (changeKind || changeName ? "CHANGE" : undefined);
  if ((changeKind || changeName) && kind !== "CHANGE") return [];
  const outcome = enumFilter<typeof Outcome>(OutcomeSchema, request.outcome, "outcome");
  const principal = ifSet(request.principal, "principal", normalisePrincipal);
  const agent = ifSet(request.agent, "agent", normaliseName);
  const capability = ifSet(request.capability, "capability", normaliseRequirement);
  const traceId = ifSet(request.traceId, "trace_id", traceIdOf);
  const labels = labelsOf(request.labels);
  const id = ifSet(request.decisionId, "decision_id", idOf);

  const grants: Fragment[] = [];
  const others: Fragment[] = [];
  if (capability)
    for (const filters of [grants, others]) filters.push(contains("route", { requirements: [capability] }));
  if (labels) for (const filters of [grants, others]) filters.push(contains("terms", { labels }));
  if (principal) {
    grants.push(contains("route", { principal }));
    others.push(sql`coalesce(route->>'principal', actor) = ${principal}`);
  }
  if (agent) {
    grants.push(sql`${agent} in (agent, "group")`);
    others.push(sql`change->>'group' is not null and ${agent} in (change->>'name', change->>'group')`);
  }
  if (traceId) {
    grants.push(sql`substr(terms->>'traceparent', 4, 32) = ${traceId}`);
    others.push(sql`substr(traceparent, 4, 32) = ${traceId}`);
  }
  if (changeKind) others.push(sql`change->>'table' = ${changeKind === "state" ? "groupSwitch" : changeKind}`);
  if (changeName) others.push(sql`change->>'name' = ${changeName}`);
  if (kind) others.push(sql`kind = ${kind}`);
  if (outcome) others.push(sql`outcome = ${outcome}`);

  const sources: Source[] = [];
  if ((kind ?? "GRANT") === "GRANT" && (outcome ?? "GRANTED") === "GRANTED")
    sources.push({ entity: LeaseEntity, filters: grants });
  const run = kind === "CHANGE" || agent !== undefined ? changesOf(namespace) : undefined;
  if (kind !== "GRANT" && outcome !== "GRANTED") sources.push({ entity: DecisionEntity, run, filters: others });
  return id ? sources.map((source) => ({ ...source, run: withId(namespace, id) })) : sources;
}

function timeOf(time: Timestamp | undefined): number | undefined {
  return time && timestampMs(time);
}

/** Refusals can be. A change's last time is its first. */
function isRepeated({ entity }: Source): boolean {
  return entity === DecisionEntity;
}

/** Narrows a search to a start. A refusal that was repeated since then can be in an entry from a little before. */
async function since(
  start: number,
  ledger: Ledger,
  sources: readonly Source[],
  span: Span,
): Promise<{ span: Span; sources: Source[] }> {
  const floor = await ledger.numberAt(start, span);
  // A request can name a time that neither a Date nor the database holds.
  const repeated = sql`last_time >= ${instant(Math.min(Math.max(start, 0), LATEST_TIME))}`;
  const made = sql`id > ${boundOf(floor)}`;
  const from = sources.some(isRepeated) ? await ledger.numberAt(start - REPEAT_WINDOW, { ...span, to: floor }) : floor;
  return {
    span: { ...span, from },
    sources: sources.map((source) => ({
      ...source,
      filters: [...(source.filters ?? []), isRepeated(source) ? repeated : made],
    })),
  };
}

export async function listDecisions(
  { database, engine }: Context,
  asker: Asker,
  request: ListDecisionsRequest,
): Promise<MessageInitShape<typeof ListDecisionsResponseSchema>> {
  const { namespace } = asker;
  const { after, size, tokenAfter } = pagerOf(request, "decisions");
  let sources = sourcesOf(request, namespace);
  const start = timeOf(request.startTime);
  const end = timeOf(request.endTime);
  if (start !== undefined && end !== undefined && end < start)
    throw invalid("end_time", "is before start_time; swap the two");
  await engine.catchUp(namespace);
  if (sources.length === 0) return {};

  const ledger = new Ledger(database.for(asker), namespace, [LeaseEntity, DecisionEntity]);
  let span = start === undefined && end === undefined ? undefined : await ledger.between(null, end ?? null);
  if (span && start !== undefined) ({ span, sources } = await since(start, ledger, sources, span));
  const scan = { namespace, sources, order: "desc", ...olderKeys(after, span), most: size } as const;
  const { rows, reached } = await scanRows<LeaseRow | DecisionRow>(database.for(asker), scan);
  return {
    decisions: rows.map((row) => ("kind" in row ? decisionMessage(row) : grantMessage(row))),
    nextPageToken: reached === undefined ? "" : tokenAfter(reached),
  };
}
