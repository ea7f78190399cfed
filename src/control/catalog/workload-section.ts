import type { MessageInitShape } from "@bufbuild/protobuf";
import { textBytes } from "../../api/reply-size.js";
import { pruning } from "../../api/resource/prune.js";
import type { Section, Stage } from "../../api/resource/section.js";
import { storedRows } from "../../api/resource/stored-rows.js";
import { checkStored, inParts, save } from "../../api/resource/write.js";
import { canonical } from "../../core/capability/normalise.js";
import { differenceOf } from "../../core/fleet/difference.js";
import { invalid } from "../../core/rejection.js";
import { mapInSlices, type Sliced } from "../../core/slices.js";
import { slugOf } from "../../core/slug.js";
import { compareText } from "../../core/words.js";
import { Flow, type WorkloadSchema } from "../../gen/caproute/v1/catalog_pb.js";
import { WorkloadEntity, type WorkloadRow } from "../../store/entities/catalog.js";
import type { Transaction } from "../../store/transaction.js";
import {
  routeWarnings,
  statedRequirement,
  Taken,
  type WorkloadFields,
  workloadFields,
  workloadRow,
} from "./workload.js";
import { workloads } from "./workloads.js";

interface Entry {
  readonly field: string;
  readonly etag: string;
  readonly fields: WorkloadFields;
  readonly requirement: string | undefined;
}

/** What tells a stored workload from the others. */
type Known = Pick<WorkloadRow, "id" | "flow" | "name" | "requirement">;

const ROWS_A_READ = 2_000;
const KNOWN = "select id, flow, name, requirement from workload where namespace = ? and id > ? order by id limit ?";

/** Newest first. */
async function readKnown({ em, namespace }: Transaction): Promise<Known[]> {
  const known: Known[] = [];
  for (;;) {
    const rows = await em.execute<Known[]>(KNOWN, [namespace, known.at(-1)?.id ?? "", ROWS_A_READ]);
    known.push(...rows);
    if (rows.length < ROWS_A_READ) return known.reverse();
  }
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
function* pairUp(entries: readonly Entry[], stored: readonly Known[], prunes: boolean): Sliced<Map<Entry, Known>> {
  const pairs = new Map<Entry, Known>();
  const free = new Map<string, Known>();
  yield* mapInSlices(stored, (row) => free.set(row.requirement, row));
  const pair = (entry: Entry, row: Known | undefined): void => {
    if (!row) return;
    pairs.set(entry, row);
    free.delete(row.requirement);
  };
  yield* mapInSlices(entries, (entry) => entry.requirement !== undefined && pair(entry, free.get(entry.requirement)));
  for (const spell of SPELLINGS) {
    const keyOf = ({ flow, name }: Pick<Known, "flow" | "name">): string => `${flow} ${spell(name)}`;
    const unpaired = entries.filter((entry) => entry.requirement === undefined && !pairs.has(entry));
    const byName = new Map<string, Known[]>();
    for (const row of unpaired.length > 0 ? free.values() : []) {
      const namesakes = byName.get(keyOf(row)) ?? [];
      namesakes.push(row);
      byName.set(keyOf(row), namesakes);
      yield;
    }
    yield* mapInSlices(unpaired, (entry) => pair(entry, byName.get(keyOf(entry.fields))?.pop()));
  }
  // One that is about to be pruned would otherwise push its successor to a numbered slug, which no agent declares.
  yield* mapInSlices(prunes ? entries : [], (entry) => {
    const { flow, name } = entry.fields;
    if (entry.requirement === undefined && !pairs.has(entry))
      pair(entry, free.get(`${flow.toLowerCase()}:${slugOf(name)}`));
  });
  return pairs;
}

/**
 * The stored slug, for an entry that states none. To a pruning file that means the one made from the name. A number
 * after it stays, so that a route does not change when a namesake goes.
 */
function slugToKeep(name: string, before: WorkloadRow | undefined, prunes: boolean): string | null {
  const [slug, made] = [before?.slug ?? null, slugOf(name)];
  return !prunes || made === undefined || slug === made || slug?.replace(/-\d+$/, "") === made ? slug : null;
}

const read: Section["read"] = function* (request, limits, { caller }) {
  const entries = yield* mapInSlices(request.workloads, (workload, at): Entry => {
    const field = `workloads[${at}]`;
    const fields = workloadFields(workload, field);
    return { field, fields, etag: workload.etag, requirement: statedRequirement(fields, field) };
  });
  // A slug that is made must also keep clear of those stated further down.
  const stated = statedRequirements(entries);
  const prunes = request.prune.includes("workloads");

  function write(transaction: Transaction, entry: Entry, before: WorkloadRow | undefined, taken: Taken) {
    const { field, etag } = entry;
    checkStored(workloads, caller, entry.fields.name, before, { etag, etagField: `${field}.etag` });
    const { name, slug, description = prunes ? "" : before?.description } = entry.fields;
    const fields = { ...entry.fields, slug: slug ?? slugToKeep(name, before, prunes), description };
    taken.delete(before?.requirement ?? entry.requirement ?? "");
    const row = workloadRow(before?.id ?? transaction.newId(), fields, taken, field, before);
    taken.add(row.requirement);
    const difference = differenceOf(before, row, before ? ["name", "slug", "description"] : ["name", "description"]);
    const revision = before && row.requirement !== before.requirement && { revisionId: transaction.newId() };
    return { field, row, difference, record: save(workloads, transaction, caller, before, { ...row, ...revision }) };
  }

  /** The ids of the file's workloads, once they are put. */
  let ids = new Set<string>();
  const put: Stage = async (transaction, inSlices) => {
    const { em, namespace } = transaction;
    const stored = entries.length > 0 ? await readKnown(transaction) : [];
    const pairs = await inSlices(pairUp(entries, stored, prunes));
    const taken = new Taken(stated);
    await inSlices(mapInSlices(stored, (row) => taken.add(row.requirement)));
    const written = await inParts(transaction, entries, async (part) => {
      const id = part.flatMap((entry) => pairs.get(entry)?.id ?? []);
      const rows = id.length > 0 ? await em.find(WorkloadEntity, { namespace, id }) : [];
      const byId = new Map<string | undefined, WorkloadRow>(rows.map((row) => [row.id, row]));
      return part.map((entry) => write(transaction, entry, byId.get(pairs.get(entry)?.id), taken));
    });
    ids = new Set(written.map(({ row }) => row.id));
    return (turn) =>
      mapInSlices(written, ({ field, row, difference, record }) => {
        record(turn);
        const warnings = routeWarnings(row, turn.draft.fleet).map((warning) => `${field} (${row.name}): ${warning}`);
        return { kind: "workload", name: row.requirement, ...difference, warnings };
      });
  };
  return { put, prune: pruning(workloads, ({ id }) => ids.has(id), limits, caller) };
};

export const workloadSection: Section<MessageInitShape<typeof WorkloadSchema>> = {
  read,
  async export(transaction, limits) {
    const rowsIn = await storedRows(workloads, transaction, limits);
    return function* (fleet) {
      const rows = rowsIn(fleet).sort((a, b) => compareText(a.requirement, b.requirement));
      const sizes = yield* mapInSlices(rows, ({ name, slug, description }) =>
        textBytes([name, slug ?? "", description]),
      );
      // A slug that its name gives is stated so that a plan shows a change to it, unless the file has no room for that.
      const isTight = sizes.reduce((sum, size) => sum + size, 0) > limits.messageBytes / 2;
      const entries = yield* mapInSlices(rows, ({ flow, name, slug, description }) => ({
        flow: Flow[flow],
        name,
        slug: slug === null || (isTight && slug === slugOf(name)) ? "" : slug,
        description: description || undefined,
      }));
      return { entries };
    };
  },
};
