import { type Batch, inBatches } from "../../api/batches.js";
import type { Context } from "../../api/context.js";
import type { Asker } from "../../api/resource/declaration.js";
import { keyIn, messageOf } from "../../api/resource/read.js";
import { existing, save } from "../../api/resource/write.js";
import { checkNotRevoked, transactAs } from "../../api/transact-as.js";
import { slugOf } from "../../core/slug.js";
import type { Turn } from "../../engine/command.js";
import type { Workload } from "../../gen/caproute/v1/catalog_pb.js";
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

const WRITES_PER_BATCH = 32;

interface Creation extends Asker {
  readonly fields: WorkloadFields;
}

/** Each requirement, and each stem with its numbered namesakes. A colon sorts just after the digits. */
const NEAR = `select requirement from workload where namespace = ? and requirement in (?)
  union all select requirement from unnest(array[?]::text[]) as stem, lateral (
    select requirement from workload where namespace = ? and requirement between stem || '-1' and stem || '-:' offset 0) as namesakes`;

/** The stored requirements that these fields could clash with. */
async function takenNear({ em, namespace }: Transaction, all: readonly WorkloadFields[]): Promise<Taken> {
  const stemOf = ({ flow, name }: WorkloadFields): string => `${flow.toLowerCase()}:${slugOf(name) ?? ""}`;
  const wanted = all.map((fields) => statedRequirement(fields, "workload") ?? stemOf(fields));
  const stems = new Set(all.filter((fields) => statedRequirement(fields, "workload") === undefined).map(stemOf));
  const rows = await em.execute<{ requirement: string }[]>(NEAR, [namespace, wanted, [...stems], namespace]);
  return new Taken(rows.map((row) => row.requirement));
}

/** Saves a workload, and adds its requirement to `taken`. What it returns makes the reply in the turn. */
function write(
  transaction: Transaction,
  { caller }: Asker,
  fields: WorkloadFields,
  taken: Taken,
  before?: WorkloadRow,
) {
  if (before) taken.delete(before.requirement);
  const row = workloadRow(before?.id ?? transaction.newId(), fields, taken, "workload", before);
  taken.add(row.requirement);
  const isNewWork = row.requirement !== before?.requirement;
  const revision = before && isNewWork && { revisionId: transaction.newId() };
  const record = save(workloads, transaction, caller, before, { ...row, ...revision });
  return (turn: Turn) => {
    const { fleet } = turn.draft;
    record(turn);
    const workload = messageOf(workloads, row, { fleet, caller, related: undefined });
    return { workload, warnings: isNewWork ? routeWarnings(row, fleet) : [] };
  };
}

type Reply = ReturnType<ReturnType<typeof write>>;

/** The transaction is shared: the unique requirement keeps two replicas from giving out one slug. */
function createAll({ engine }: Context, batch: Batch<Creation>): Promise<Reply[]> {
  async function stage(transaction: Transaction) {
    await checkNotRevoked(
      transaction,
      batch.map(({ caller }) => caller),
    );
    const all = batch.map(({ fields }) => fields);
    const taken = await takenNear(transaction, all);
    const replies = batch.map((creation) => write(transaction, creation, creation.fields, taken));
    return { weight: batch.length, run: (turn: Turn) => replies.map((reply) => reply(turn)) };
  }
  return engine.transact(batch[0].namespace, stage, { shared: true });
}

export function workloadCreator(context: Context): (workload: Workload, asker: Asker) => Promise<Reply> {
  const enqueue = inBatches<Creation, Reply>(WRITES_PER_BATCH, (batch) => createAll(context, batch));
  return (workload, { namespace, caller }) =>
    enqueue(namespace, { namespace, caller, fields: workloadFields(workload, "workload") });
}

/** The transaction is exclusive, so that nobody writes between the check of the etag and the commit. */
export function updateWorkload({ engine }: Context, workload: Workload, asker: Asker): Promise<Reply> {
  const { namespace, caller } = asker;
  const named = keyIn(workloads, workload.workloadId, "workload.workload_id");
  const expected = { ...named, etag: workload.etag, etagField: "workload.etag" };
  return transactAs({ engine }, asker, async (transaction) => {
    const stored = await transaction.em.findOne(WorkloadEntity, { namespace, id: named.key });
    const before = existing(workloads, stored, caller, expected);
    const fields = workloadFields(workload, "workload", before);
    return { run: write(transaction, asker, fields, await takenNear(transaction, [fields]), before) };
  });
}
