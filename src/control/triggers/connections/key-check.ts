import type { Context } from "../../../api/context.js";
import { countOf } from "../../../core/words.js";
import { ConnectionEntity } from "../../../store/entities/connections.js";

const MOST_NAMED = 10;

/** Tells the operator of a wrong key at the start, and not at the first webhook. All else works, so the replica runs. */
export async function warnOfUnreadableSecrets({ database, keyring, log }: Context): Promise<void> {
  const rows = await database
    .forJob("start")
    .em()
    .findAll(ConnectionEntity, { orderBy: { namespace: "asc", name: "asc" } });
  const failures = rows.flatMap(({ namespace, name, id, secret }) => {
    try {
      if (secret) keyring.open(secret, id);
      return [];
    } catch (error) {
      return [{ namespace, connection: name, reason: (error as Error).message }];
    }
  });
  if (failures.length === 0) return;
  log.warn(
    { connections: failures.slice(0, MOST_NAMED) },
    `this replica will refuse the webhooks of ${countOf(failures.length, "connection")}, since it cannot decrypt the secret`,
  );
}
