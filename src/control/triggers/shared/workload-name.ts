import type { Context } from "../../../api/context.js";
import { idOf } from "../../../api/fields.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { canonical } from "../../../core/capability/normalise.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import type { Schedule } from "../../../gen/caproute/v1/trigger_pb.js";
import { WorkloadEntity } from "../../../store/entities/catalog.js";
import type { Transaction } from "../../../store/transaction.js";
import type { Entry } from "./put.js";

type Naming = Pick<Schedule, "workload" | "workloadId" | "requiredCapabilities">;
type Reader = Pick<Transaction, "em" | "namespace">;

async function workloadIdOf({ em, namespace }: Reader, text: string, field: string): Promise<string> {
  const wanted = canonical(text);
  const options = { fields: ["id", "requirement"], orderBy: { id: "asc" }, limit: 2 } as const;
  const bare = ["action", "job", "report"].map((flow) => `${flow}:${wanted}`);
  for (const named of [{ requirement: wanted }, { id: text }, { requirement: bare }, { name: text.normalize("NFC") }]) {
    const [first, second] = await em.find(WorkloadEntity, { namespace, ...named }, options);
    if (first && second)
      throw invalid(field, `${quote(text)} could be ${first.requirement} or ${second.requirement}; write one of those`);
    if (first) return first.id;
  }
  const remedy = "give its requirement, such as job:nightly";
  throw new Rejection("WORKLOAD_NOT_FOUND", `${field} ${quote(text)} is not in this namespace; ${remedy}`, { field });
}

/** Gives each message that names its workload that workload's id. */
export async function withWorkloadIds<Each extends Pick<Entry<Naming>, "message" | "field">>(
  reader: Reader,
  entries: readonly Each[],
): Promise<Each[]> {
  const ids = new Map<string, string>();
  const resolved: Each[] = [];
  for (const entry of entries) {
    const { message } = entry;
    if (message.workload === "") {
      resolved.push(entry);
      continue;
    }
    const field = `${entry.field}.workload`;
    if (message.workloadId !== "" || message.requiredCapabilities.length > 0)
      throw invalid(field, "comes with workload_id or required_capabilities; give only one");
    const text = idOf(message.workload, field);
    const workloadId = ids.get(text) ?? (await workloadIdOf(reader, text, field));
    ids.set(text, workloadId);
    resolved.push({ ...entry, message: { ...message, workloadId } });
  }
  return resolved;
}

/** The same for one, before its transaction. */
export async function withWorkloadId<Message extends Naming>(
  { database }: Context,
  asker: Asker,
  message: Message,
  field: string,
): Promise<Message> {
  const reader = { em: database.for(asker).em(), namespace: asker.namespace };
  const [entry] = await withWorkloadIds(reader, [{ message, field }]);
  return entry?.message ?? message;
}

/** The requirements of these workloads, by id: what a file and a plan call them. */
export async function readWorkloadNames(
  { em, namespace }: Reader,
  ids: readonly (string | null | undefined)[],
): Promise<ReadonlyMap<string | null, string>> {
  const id = [...new Set(ids.flatMap((each) => each || []))];
  const rows = id.length > 0 ? await em.find(WorkloadEntity, { namespace, id }, { fields: ["id", "requirement"] }) : [];
  return new Map(rows.map((row) => [row.id, row.requirement]));
}
