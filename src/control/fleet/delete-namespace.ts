import type { MessageInitShape } from "@bufbuild/protobuf";
import { mayCreateNamespaces } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { DEFAULT_NAMESPACE, namespaceOf } from "../../api/namespace.js";
import { checkExpected } from "../../api/resource/etag.js";
import type { Call } from "../../api/service.js";
import { traceFields } from "../../api/trace-fields.js";
import { transactAs } from "../../api/transact-as.js";
import { canonical } from "../../core/capability/normalise.js";
import { ALLOW_ALL } from "../../core/fleet/policy.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { countOf, quote } from "../../core/words.js";
import type { DeleteNamespaceRequest, DeleteNamespaceResponseSchema } from "../../gen/caproute/v1/admin_pb.js";
import { type Contents, isBeingDeleted, lockAndCount, markDeleted } from "../../store/deletion.js";
import { RuleEntity, SettingEntity } from "../../store/entities/policy.js";
import { etagOf, settingsFrom } from "./settings.js";

function checkIdle(namespace: string, { activeLeases, waiterCount, liveTasks }: Contents): void {
  const counts = { "live lease": activeLeases, waiter: waiterCount, "unfinished task": liveTasks };
  const live = Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? countOf(count, noun) : []));
  if (live.length > 0)
    throw new Rejection(
      "NAMESPACE_IN_USE",
      `namespace ${quote(namespace)} has ${live.join(", ")}; let that work end, or delete it with force`,
    );
}

const isMissing = (error: unknown): boolean => error instanceof Rejection && error.reason === "NAMESPACE_NOT_FOUND";

/** Makes the one commit after which the namespace is gone. Upkeep removes its rows. */
export async function deleteNamespace(
  context: Context,
  { namespace: stated = "", force, validateOnly, etag }: DeleteNamespaceRequest,
  { caller, exchange }: Call,
): Promise<MessageInitShape<typeof DeleteNamespaceResponseSchema>> {
  const { engine, database, log } = context;
  if (!mayCreateNamespaces(caller))
    throw new Rejection("ROLE_NOT_ALLOWED", "a namespace's own token may not delete a namespace; use the admin token");
  if (canonical(stated) === "") throw invalid("namespace", "is empty; name the namespace to delete");
  const namespace = namespaceOf(stated, caller);
  // The next start would make it again, with a first start's rules and agents.
  if (namespace === DEFAULT_NAMESPACE)
    throw invalid("namespace", '"default" cannot be deleted; to empty it, use `caproute apply --prune`');
  const asker = { namespace, caller };
  const checkEtag = (current?: string): void =>
    checkExpected("namespace", namespace, current, { etag, etagField: "etag" });
  if (await isBeingDeleted(database.for(asker), namespace)) {
    checkEtag();
    return { deleting: true };
  }
  // A lease that has run out is no reason to refuse. The transaction finds a missing namespace by itself.
  if (!force) await engine.catchUp(namespace).catch((error: unknown) => isMissing(error) || Promise.reject(error));
  const contents = await transactAs(context, asker, async ({ em }) => {
    const result = await lockAndCount(em, namespace);
    const rule = await em.findOne(RuleEntity, { namespace, name: ALLOW_ALL.name });
    checkEtag(etagOf(settingsFrom(rule ?? undefined, await em.find(SettingEntity, { namespace }))));
    if (!force) checkIdle(namespace, result);
    if (!validateOnly) await markDeleted(em, namespace);
    return { result };
  }).catch((error: unknown) => {
    if (isMissing(error)) checkEtag();
    throw error;
  });
  if (validateOnly) return contents;
  log.info(
    { namespace, actor: caller.principal, force, ...contents, ...traceFields(exchange) },
    "deleted the namespace",
  );
  // This replica's calls end now, and other replicas' at their next beat.
  await engine.catchUp(namespace).catch(Boolean);
  return { deleting: true, ...contents };
}
