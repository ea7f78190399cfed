import { FLEET, seesPayloads } from "../../../api/caller.js";
import type { Context } from "../../../api/context.js";
import type { Asker, OrmHome, Storage } from "../../../api/resource/declaration.js";
import { findByKeys } from "../../../api/resource/read.js";
import { differenceIn } from "../../../api/resource/record.js";
import { checkStored, save } from "../../../api/resource/write.js";
import { checkClean } from "../../../core/capability/clean.js";
import { normaliseName } from "../../../core/capability/normalise.js";
import { isVerdict, Rejection } from "../../../core/rejection.js";
import { mapInSlices } from "../../../core/slices.js";
import { quote, snakeCase } from "../../../core/words.js";
import type { Turn } from "../../../engine/command.js";
import type { Schedule } from "../../../gen/caproute/v1/trigger_pb.js";
import type { TriggerRow, TriggerTerms } from "../../../store/entities/triggers.js";
import type { Transaction } from "../../../store/transaction.js";
import { readDestinations, reviewDestination } from "./destination.js";
import { pauseOf } from "./pause.js";
import { type Entry, type FileList, notCompared, type Written } from "./put.js";
import { isAgents, newTrigger, type TriggerFields } from "./trigger.js";
import { readWorkloadNames, withWorkloadIds } from "./workload-name.js";

type PutFields = TriggerFields & Pick<Schedule, "workload" | "etag">;

/** What putting a schedule and putting a subscription do differently. */
interface TriggerKind<Message, Row> {
  readonly storage: Storage<Row>;
  /** Its name, or else its id. */
  keyOf(message: Message): string;
  rowOf(entry: Entry<Message>, trigger: TriggerRow, before: Row | undefined): Row;
  /** For a viewer: the stored values that are hidden from it, in place of those that the row states, and their fields. */
  keepHidden(row: Row, before: Row): { readonly row: Row; readonly fields: readonly string[] };
  /** Refuses a row that cannot work. Returns what only looks like a mistake. */
  review(row: Row, field: string): string[];
  /** Refuses the rows that have been written, if the namespace has no room for them. */
  checkRoom(pruned: number): Promise<void>;
  onChange?(turn: Turn, row: Row, isNew: boolean): void;
}

const DURATIONS = new Set(["timeout", "initialBackoff", "maxBackoff", "ttl", "maxWait"]);

function termsInWords(terms: TriggerTerms): object {
  const stated = Object.entries(terms).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    stated.map(([term, value]) => [snakeCase(term), DURATIONS.has(term) ? `${value / 1_000}s` : value]),
  );
}

/** The shared part of a row, still with the owner that it had. */
function triggerOf(
  { message, field }: Entry<PutFields>,
  name: string,
  before: TriggerRow | undefined,
  { caller }: Asker,
  transaction: Transaction,
): TriggerRow {
  const stated = newTrigger(message, field, caller);
  // The default is the same whoever applies the file, and takes nobody's authority along.
  const principal = message.principal === "" ? FLEET.principal : stated.principal;
  const trigger = { ...stated, principal };
  if (!before) {
    checkClean(`${field}.`, { name });
    return { ...trigger, name, id: transaction.newId(), requestKey: null, createTime: transaction.now };
  }
  if (isAgents(before))
    throw new Rejection(
      "TRIGGER_OWNED_BY_AGENT",
      `${field}.name ${quote(name)} is a trigger that ${quote(before.creator)} made; choose another name, or delete that one`,
      { field: `${field}.name` },
    );
  const { id, creator, namespaceOwned, tokenId, claims, requestKey, createTime } = before;
  return { ...trigger, id, name: before.name, creator, namespaceOwned, tokenId, claims, requestKey, createTime };
}

/** The triggers that this file will delete, without their payloads. */
async function readPruned<Row>(
  { em, namespace }: Transaction,
  { home }: Storage<Row>,
  file: FileList<Row> | undefined,
): Promise<Row[]> {
  const stays = file?.stays;
  if (!stays) return [];
  const fields = ["id", "name", "creator", "namespaceOwned", "paused", "pausedBy", "requirements", "workloadId"];
  const options = { fields, ctx: em.getTransactionContext() };
  const rows = await em
    .getDriver()
    .find((home as OrmHome<Row>).entity.meta.className, { namespace } as never, options as never);
  return (rows as Row[]).filter((row) => !stays(row));
}

/** What has gone wrong around a stored trigger must not fail every later apply of a file that leaves it as it is. */
function asWarning(review: () => string[]): string[] {
  try {
    return review();
  } catch (error) {
    if (!isVerdict(error)) throw error;
    return [error.message];
  }
}

/** Puts schedules or subscriptions. One that this makes or changes belongs to the namespace from then on. */
export async function putTriggers<Message extends PutFields, Row extends TriggerRow>(
  { engine }: Context,
  transaction: Transaction,
  asker: Asker,
  given: readonly Entry<Message>[],
  file: FileList<Row> | undefined,
  kind: TriggerKind<Message, Row>,
): Promise<Written<Row>[]> {
  const { em, namespace } = transaction;
  const entries = await withWorkloadIds(transaction, given);
  const keyOf = ({ message, field }: Entry<Message>): string => normaliseName(kind.keyOf(message), `${field}.name`);
  const stored = await findByKeys(transaction, kind.storage, entries.map(keyOf));
  const workloadIds = entries.flatMap((entry) => [entry.message.workloadId, stored(keyOf(entry))?.workloadId]);
  const workloads = await readWorkloadNames(transaction, workloadIds);
  const storage: Storage<Row> = {
    ...kind.storage,
    inWords: (row) => ({
      ...kind.storage.inWords?.(row),
      workloadId: workloads.get(row.workloadId) ?? row.workloadId,
      terms: termsInWords(row.terms),
    }),
  };
  const pruned = await readPruned(transaction, storage, file);
  const edits = await engine.inSlices(
    mapInSlices(entries, (entry) => {
      const { message, field, createOnly } = entry;
      const key = keyOf(entry);
      const before = stored(key);
      checkStored(storage, asker.caller, key, before, { etag: message.etag, etagField: `${field}.etag`, createOnly });
      const trigger = triggerOf(entry, key, before, asker, transaction);
      const { kept, ...pause } = pauseOf(trigger, file ? "FILE" : "PUT", before, pruned);
      const stated = kind.rowOf(entry, { ...trigger, ...pause }, before);
      const hidden = before && !seesPayloads(asker.caller) ? kind.keepHidden(stated, before) : undefined;
      const asked = hidden?.row ?? stated;
      const isSame = before !== undefined && differenceIn(storage, before, asked).action === "UNCHANGED";
      return {
        field,
        before,
        isSame,
        kept,
        uncompared: hidden?.fields ?? [],
        row: isSame ? before : { ...asked, namespaceOwned: true, tokenId: null, claims: null },
      };
    }),
  );
  const rows = edits.map(({ row }) => row);
  const destinationOf = await readDestinations(em, namespace, rows);
  const written = edits.map(({ field, before, isSame, kept, uncompared, row }): Written<Row> => {
    const record = save(storage, transaction, asker.caller, before, row);
    return {
      row,
      kept: kept && `${kept}, so it stays paused until "caproute ${storage.kind}s resume"`,
      finish(turn) {
        const { route, workflow } = destinationOf(row, FLEET);
        const destination = { route, workflow: file?.workflows?.has(workflow?.name ?? "") === false ? null : workflow };
        const review = (): string[] => [
          ...kind.review(row, field),
          ...reviewDestination(turn.draft, row, destination, field),
        ];
        const warnings = isSame ? asWarning(review) : review();
        warnings.push(...uncompared.map(notCompared));
        if (row.tokenId !== null)
          warnings.push(`it needs a token of ${quote(row.creator)} until a change here gives it to the namespace`);
        if (!isSame) kind.onChange?.(turn, row, !before);
        return { ...record(turn), warnings };
      },
    };
  });
  if (edits.some(({ isSame }) => !isSame)) {
    await em.flush();
    await kind.checkRoom(pruned.length);
  }
  return written;
}
