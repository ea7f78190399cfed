import type { MessageInitShape } from "@bufbuild/protobuf";
import { mayCreateNamespaces } from "../../../api/caller.js";
import type { Context } from "../../../api/context.js";
import type { Call } from "../../../api/service.js";
import { traceFields } from "../../../api/trace-fields.js";
import { transactAs } from "../../../api/transact-as.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import type { KeyRingSchema, ReencryptSecretsResponseSchema } from "../../../gen/caproute/v1/admin_pb.js";
import { DELETED_NAMES } from "../../../store/deletion.js";
import { ConnectionEntity } from "../../../store/entities/connections.js";
import { LIVE_REPLICAS } from "../../../store/turns/replicas.js";
import { fingerprintOf } from "./keyring.js";
import { goodSecrets } from "./secrets.js";

const CONNECTIONS_A_STEP = 50;
const MOST_KEYS = 1_000;

/** Every sealed secret that may still be opened. */
const IN_USE = `select namespace, id, split_part(sealed, '.', 2) as fingerprint
  from connection, lateral (values (secret), (case when old_secret_expire_time > now() then old_secret end)) s (sealed)
  where sealed is not null and namespace not in (${DELETED_NAMES})`;
const COUNTS = `select fingerprint, count(*)::int as count from (${IN_USE}) u group by 1 order by 1 limit ${MOST_KEYS}`;
const NEXT_STEP = `select distinct id, namespace from (${IN_USE}) u where id > $1 and fingerprint <> $2
  order by id limit ${CONNECTIONS_A_STEP}`;
const OTHER_RINGS = `select secret_keys as keys from replica where id = any(${LIVE_REPLICAS}) and id <> $1`;

function checkIsRoot({ caller }: Call): void {
  if (!mayCreateNamespaces(caller))
    throw new Rejection("ROLE_NOT_ALLOWED", "the secret keys serve every namespace; use the admin token");
}

/** The fingerprints of each running replica's ring, this one's first. */
async function readRings({ database, engine, keyring }: Context, call: Call): Promise<string[][]> {
  const others = await database.for(call).query<{ keys: string | null }>(OTHER_RINGS, [engine.replicaId]);
  return [keyring.fingerprints(), ...others.map(({ keys }) => (keys ? keys.split(" ") : []))];
}

export async function getKeyRing(context: Context, call: Call): Promise<MessageInitShape<typeof KeyRingSchema>> {
  checkIsRoot(call);
  // The rings are read first: a replica that has stopped using a key by then adds no secret that the count misses.
  const rings = await readRings(context, call);
  const rows = await context.database.for(call).query<{ fingerprint: string; count: number }>(COUNTS);
  const counts = new Map(rows.map(({ fingerprint, count }) => [fingerprint, count]));
  const keys = [...new Set([...rings.flat(), ...counts.keys()])].map((fingerprint) => {
    const secretCount = counts.get(fingerprint) ?? 0;
    const decryptingCount = rings.filter((ring) => ring.includes(fingerprint)).length;
    const encryptingCount = rings.filter(([first]) => first === fingerprint).length;
    return { fingerprint, secretCount, decryptingCount, encryptingCount, unused: secretCount + encryptingCount === 0 };
  });
  return { keys, replicaCount: rings.length };
}

/** It takes the lock that any write to a connection takes, so none can store again what it read under the old key. */
function reencryptIn(context: Context, call: Call, id: string[], first: string) {
  const { namespace } = call;
  return transactAs(context, call, async ({ em, now }) => {
    const result = { secretCount: 0, warnings: [] as string[] };
    for (const row of await em.find(ConnectionEntity, { namespace, id }))
      for (const sealed of goodSecrets(row, now).filter((each) => fingerprintOf(each) !== first)) {
        try {
          const property = sealed === row.secret ? "secret" : "oldSecret";
          em.persist(Object.assign(row, { [property]: context.keyring.reseal(sealed, row.id) }));
          result.secretCount++;
        } catch (error) {
          if (!(error instanceof Rejection)) throw error;
          result.warnings.push(`connection ${quote(row.name)} in namespace ${quote(namespace)}: ${error.message}`);
        }
      }
    return { result };
  });
}

export async function reencryptSecrets(
  context: Context,
  after: string,
  call: Call,
): Promise<MessageInitShape<typeof ReencryptSecretsResponseSchema>> {
  checkIsRoot(call);
  if (!/^([\da-f-]{36})?$/.test(after))
    throw invalid("step_token", "is no next_step_token; leave it out to start again");
  const rings = await readRings(context, call);
  const first = rings[0]?.[0] ?? "";
  // One without the key could open nothing, and one with another first key would go on using that.
  const behind = rings.filter(([own = ""]) => own !== first).length;
  if (behind > 0)
    throw new Rejection(
      "KEY_RINGS_DIFFER",
      `the first key on ${behind} of ${rings.length} replicas is not this one's (${first || "none"}); wait until "caproute keys" shows that all encrypt with one key`,
    );
  const rows = await context.database.for(call).query<{ id: string; namespace: string }>(NEXT_STEP, [after, first]);
  const step = { secretCount: 0, warnings: [] as string[] };
  for (const namespace of new Set(rows.map((row) => row.namespace))) {
    const ids = rows.flatMap((row) => (row.namespace === namespace ? row.id : []));
    const { secretCount, warnings } = await reencryptIn(context, { ...call, namespace }, ids, first);
    step.secretCount += secretCount;
    step.warnings.push(...warnings);
  }
  if (step.secretCount > 0)
    context.log.info(
      { key: first, secrets: step.secretCount, ...traceFields(call.exchange) },
      "encrypted secrets again",
    );
  return { ...step, nextStepToken: rows[CONNECTIONS_A_STEP - 1]?.id ?? "" };
}
