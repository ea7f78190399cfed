import { namespaceNotFound, Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import type { Database } from "../database.js";
import { CONFIGURATION_LOCK } from "../deletion.js";
import { toMillis } from "../sql.js";
import { DELETED_TURN, type OpenTransaction } from "../store.js";
import type { TransactionOptions } from "../transaction.js";
import { channelOn, classify } from "./channel.js";
import { holderSettings, LOCK_TIMEOUT_MS, patienceFor, showingLife } from "./holders.js";

/** A transaction also waits for its turn, which can be behind one that waits for a frozen holder. */
const TURN_WAIT_MS = 3_000;

const MARK = `select ${holderSettings("$1::int")}, set_config('lock_timeout', '${LOCK_TIMEOUT_MS}', true)`;
const CREATE = `insert into namespace (name, revision, turn_id, sequence, turn_time)
  values ($1, 0, '', coalesce((select sequence + 1 from tombstone where name = $1), 0), clock_timestamp())
  on conflict do nothing returning name`;
const READ = `select sequence::float8, ${toMillis("clock_timestamp()")} as clock from namespace
  where name = $1 and turn_id <> '${DELETED_TURN}'`;

function beingDeleted(namespace: string): Rejection {
  return new Rejection(
    "NAMESPACE_BEING_DELETED",
    `namespace ${quote(namespace)} was deleted, and its rows are still being removed; retry in a few seconds, or use another name`,
  );
}

export function transact<Result>(
  database: Database,
  namespace: string,
  { shared, creates, weight = 0 }: TransactionOptions,
  work: (transaction: OpenTransaction) => Promise<Result>,
): Promise<Result> {
  const values = [namespace];
  const first = [
    ...(database.embedded ? [] : [{ text: MARK, values: [patienceFor(weight) + TURN_WAIT_MS] }]),
    { text: `select pg_advisory_xact_lock${shared ? "_shared" : ""}(${CONFIGURATION_LOCK})`, values },
    ...(creates ? [{ text: CREATE, values }] : []),
    { text: READ, values },
  ];
  return database
    .transactional(async (em, session) => {
      const results = await session.run(first);
      const head = results.at(-1)?.rows[0] as Pick<OpenTransaction, "sequence" | "clock"> | undefined;
      if (!head) throw creates ? beingDeleted(namespace) : namespaceNotFound(namespace);
      const created = creates === true && results.at(-2)?.rows.length === 1;
      return showingLife(session, () => work({ ...head, em, created, channel: channelOn(session, database.embedded) }));
    })
    .catch(classify);
}
