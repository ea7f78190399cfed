import type { Context } from "../../../api/context.js";
import { countOf } from "../../../core/words.js";
import { ConnectionEntity } from "../../../store/entities/connections.js";
import { goodSecrets } from "./secrets.js";

const MOST_NAMED = 10;

/** Tells the operator of a missing key when the ring is read, and not at the first webhook. All else works, so the replica runs. */
export async function warnOfUnreadableSecrets({ database, keyring, log }: Context): Promise<void> {
  const rows = await database
    .forJob("start")
    .em()
    .findAll(ConnectionEntity, { orderBy: { namespace: "asc", name: "asc" } });
  const failures = rows.flatMap((row) => {
    const { namespace, name, id } = row;
    try {
      for (const sealed of goodSecrets(row, Date.now())) keyring.open(sealed, id);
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
