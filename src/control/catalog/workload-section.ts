import type { SectionReader } from "../../api/resource/section.js";
import { checkStored, save } from "../../api/resource/write.js";
import { canonical } from "../../core/capability/normalise.js";
import { differenceOf } from "../../core/fleet/difference.js";
import { invalid } from "../../core/rejection.js";
import { compareText } from "../../core/words.js";
import { WorkloadEntity, type WorkloadRow } from "../../store/entities/catalog.js";
import { routeWarnings, statedRequirement, type WorkloadFields, workloadFields, workloadRow } from "./workload.js";
import { workloads } from "./workloads.js";

interface Entry {
  readonly field: string;
  readonly etag: string;
  readonly fields: WorkloadFields;
  readonly requirement: string | undefined;
}

function statedRequirements(entries: readonly Entry[]): Set<string> {
  const firsts = new Map<string, string>();
  for (const { requirement, field, fields } of entries) {
    if (requirement === undefined) continue;
    const first = firsts.get(requirement);
    if (first)
      throw invalid(
        `${field}.${fields.slug ? "slug" : "name"}`,
        `makes ${requirement}, as ${first} does; change or remove one`,
      );
    firsts.set(requirement, field);
  }
  return new Set(firsts.keys());
}

/** The spellings by which names are compared, the strictest first. */
const SPELLINGS = [(name: string) => name, (name: string) => canonical(name).replace(/\s+/g, " ")];

/**
 * Finds the stored workload that each entry stands for: by its requirement if that is stated, else by its name.
 * Namesakes pair up in order, so that a file which repeats a name means the same workloads every time.
 */
function pairUp(entries: readonly Entry[], stored: readonly WorkloadRow[]): Map<Entry, WorkloadRow> {
  const pairs = new Map<Entry, WorkloadRow>();
  const free = new Map(stored.toSorted((a, b) => compareText(b.id, a.id)).map((row) => [row.requirement, row]));
  const pair = (entry: Entry, row: WorkloadRow | undefined): void => {
    if (!row) return;
    pairs.set(entry, row);
    free.delete(row.requirement);
  };
  for (const entry of entries) if (entry.requirement !== undefined) pair(entry, free.get(entry.requirement));
  for (const spell of SPELLINGS) {
    const keyOf = ({ flow, name }: WorkloadFields): string => `${flow} ${spell(name)}`;
    const byName = new Map<string, WorkloadRow[]>();
    for (const row of free.values()) {
      const namesakes = byName.get(keyOf(row)) ?? [];
      namesakes.push(row);
      byName.set(keyOf(row), namesakes);
    }
    for (const entry of entries)
      if (entry.requirement === undefined && !pairs.has(entry)) pair(entry, byName.get(keyOf(entry.fields))?.pop());
  }
  return pairs;
}

export const workloadSection: SectionReader = (request, _limits, { caller }) => {
  const entries = request.workloads.map((workload, at): Entry => {
    const field = `workloads[${at}]`;
    const fields = workloadFields(workload, field);
    return { field, fields, etag: workload.etag, requirement: statedRequirement(fields, field) };
  });
  const stated = statedRequirements(entries);
  return async (transaction) => {
    const { em, namespace } = transaction;
    const stored = entries.length > 0 ? await em.find(WorkloadEntity, { namespace }) : [];
    const pairs = pairUp(entries, stored);
    // A slug that is made must also keep clear of those stated further down.
    const taken = new Set([...stated, ...stored.map((row) => row.requirement)]);
    const written = entries.map((entry) => {
      const before = pairs.get(entry);
      checkStored(workloads, entry.fields.name, before, {
        etag: entry.etag,
        etagField: `${entry.field}.etag`,
      });
      const { slug, description = before?.description } = entry.fields;
      const fields = { ...entry.fields, slug: slug ?? before?.slug ?? null, description };
      taken.delete(before?.requirement ?? entry.requirement ?? "");
      const row = workloadRow(before?.id ?? transaction.newId(), fields, taken, entry.field, before);
      taken.add(row.requirement);
      const difference = differenceOf(before, row, ["name", "description"]);
      return {
        field: entry.field,
        row,
        difference,
        record: save(workloads, transaction, caller, before, row),
      };
    });
    return (turn) =>
      written.map(({ field, row, difference, record }) => {
        record(turn);
        const warnings = routeWarnings(row, turn.draft.fleet).map((warning) => `${field} (${row.name}): ${warning}`);
        return { kind: "workload", name: row.requirement, ...difference, warnings };
      });
  };
};
