import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Caller, isRestricted } from "../../api/caller.js";
import { boundedText, enumName, required } from "../../api/fields.js";
import { checkClean } from "../../core/capability/clean.js";
import { normaliseRequirement } from "../../core/capability/normalise.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { decide } from "../../core/routing/decide.js";
import { inquire } from "../../core/routing/inquiry.js";
import { groupsTaking, takersOf, workloadRoute } from "../../core/routing/takers.js";
import { firstOf } from "../../core/shortlist.js";
import type { Sliced } from "../../core/slices.js";
import { slugOf } from "../../core/slug.js";
import { compareText, quote } from "../../core/words.js";
import { Flow, FlowSchema, type Workload, type WorkloadSchema } from "../../gen/caproute/v1/catalog_pb.js";
import type { WorkloadRow } from "../../store/entities/catalog.js";

/** Of a name before it is composed, which takes time with the square of its marks. */
const LONGEST_SPELLING = 800;
const SLUG = /^[a-z0-9-]{1,240}$/;
const GROUPS_SHOWN = 20;

/** A workload as a caller gave it. With no slug, one is still to be made. */
export interface WorkloadFields extends Pick<WorkloadRow, "flow" | "name" | "slug"> {
  readonly description: string | undefined;
}

function checkSlug(slug: string, field: string): string {
  if (SLUG.test(slug)) return slug;
  const example = slugOf(slug.slice(0, 100)) ?? "daily-digest";
  throw invalid(
    field,
    `${quote(slug)} is not a slug; use up to 240 lower-case letters, digits and hyphens, like ${quote(example)}`,
  );
}

/** Checks a workload. `before` supplies what an update leaves unset. */
export function workloadFields(workload: Workload, field: string, before?: WorkloadRow): WorkloadFields {
  const flow =
    before && workload.flow === Flow.UNSPECIFIED
      ? before.flow
      : enumName<typeof Flow>(FlowSchema, workload.flow, `${field}.flow`);
  if (flow === "TOOL" || flow === "SKILL")
    throw invalid(`${field}.flow`, `is ${flow}; a workload is an ACTION, REPORT or JOB`);
  if (before && flow !== before.flow)
    throw invalid(`${field}.flow`, `is ${flow}, but a flow never changes; create another workload`);
  if (flow === "ACTION" && workload.slug !== "")
    throw invalid(`${field}.slug`, "is set, but an action has none; leave it out");
  const name = required(
    boundedText(workload.name.trim(), `${field}.name`, LONGEST_SPELLING).normalize("NFC") || before?.name,
    `${field}.name`,
  );
  return {
    flow,
    name: boundedText(name, `${field}.name`, 200),
    slug: workload.slug === "" ? (before?.slug ?? null) : checkSlug(workload.slug, `${field}.slug`),
    description:
      workload.description === undefined
        ? before?.description
        : boundedText(workload.description, `${field}.description`, 4_096),
  };
}

/** The requirement that the fields settle, unless a slug is still to be made. */
export function statedRequirement({ flow, name, slug }: WorkloadFields, field: string): string | undefined {
  if (flow === "ACTION") return normaliseRequirement(`action:${name}`, `${field}.name`);
  return slug === null ? undefined : `${flow.toLowerCase()}:${slug}`;
}

/** The requirements of workloads. It remembers how far each name has been numbered, since many can share one. */
export class Taken extends Set<string> {
  readonly #numbered = new Map<string, number>();

  freeSlug(prefix: string, name: string): string | undefined {
    const base = slugOf(name);
    if (base === undefined || !this.has(prefix + base)) return base;
    let number = this.#numbered.get(prefix + base) ?? 2;
    while (this.has(`${prefix}${base}-${number}`)) number++;
    this.#numbered.set(prefix + base, number);
    return `${base}-${number}`;
  }
}

/** Makes the row, and a slug if it needs one. `taken` holds the requirements of all other workloads. */
export function workloadRow(
  id: string,
  fields: WorkloadFields,
  taken: Taken,
  field: string,
  before?: WorkloadRow,
): WorkloadRow {
  const { flow, name, description = "" } = fields;
  const stated = statedRequirement(fields, field);
  if (stated !== undefined && taken.has(stated)) {
    const at = `${field}.${flow === "ACTION" ? "name" : "slug"}`;
    throw new Rejection("NAME_TAKEN", `${at} is taken: another workload has ${stated}; choose another`, { field: at });
  }
  // An action's name is its requirement.
  if (flow === "ACTION" && stated !== before?.requirement) checkClean(`${field}.`, { name });
  if (stated !== undefined) return { id, flow, name, description, slug: fields.slug, requirement: stated };
  const prefix = `${flow.toLowerCase()}:`;
  const slug = taken.freeSlug(prefix, name);
  if (slug === undefined || !SLUG.test(slug))
    throw invalid(
      `${field}.slug`,
      `cannot be made from the name ${quote(name)}; give one, of letters a to z, digits and hyphens`,
    );
  return { id, flow, name, description, slug, requirement: prefix + slug };
}

export function workloadNotFound(id: string): Rejection {
  return new Rejection(
    "WORKLOAD_NOT_FOUND",
    `workload_id ${quote(id)} is not in this namespace; list the workloads for theirs`,
  );
}

export function existingWorkload(row: WorkloadRow | null | undefined, id: string): WorkloadRow {
  if (row) return row;
  throw workloadNotFound(id);
}

export function routeWarnings({ requirement }: WorkloadRow, fleet: Fleet): string[] {
  const inquiry = inquire(fleet, workloadRoute(requirement));
  return groupsTaking(inquiry, 1).length > 0 ? [] : [`no agent can take it now: ${decide(inquiry).reason}`];
}

export interface Takers {
  readonly groups: string[];
  readonly groupCount: number;
}

export function* takersFor({ requirement }: WorkloadRow, fleet: Fleet, caller: Caller): Sliced<Takers> {
  const asked = isRestricted(caller) && { principal: caller.principal, restricted: true as const };
  yield;
  const route = { ...workloadRoute(requirement), ...asked };
  const all = yield* fleet.agents.partitions.patiently(() => takersOf(inquire(fleet, route)));
  return { groups: yield* firstOf(all, GROUPS_SHOWN, compareText, (group) => group), groupCount: all.size };
}

export function workloadMessage(row: WorkloadRow, takers: Takers): MessageInitShape<typeof WorkloadSchema> {
  const { id: workloadId, flow, name, slug, description, requirement } = row;
  return {
    workloadId,
    flow: Flow[flow],
    name,
    slug: slug ?? "",
    description: description || undefined,
    requirement,
    ...takers,
  };
}
