import { namespaceNotFound } from "../../core/rejection.js";
import type { Database } from "../database.js";
import { toMillis } from "../sql.js";
import type { OpenTransaction } from "../store.js";
import type { TransactionOptions } from "../transaction.js";
import { channelOn, classify } from "./channel.js";
import { holderSettings, LOCK_TIMEOUT_MS, patienceFor, showingLife } from "./holders.js";

/** A transaction also waits for its turn, which can be behind one that waits for a frozen holder. */
const TURN_WAIT_MS = 3_000;

const MARK = `select ${holderSettings("$1::int")}, set_config('lock_timeout', '${LOCK_TIMEOUT_MS}', true)`;
/** Not the namespace's row, which turns need. The table's id keeps two schemas of one database apart. */
const CONFIGURATION = "'namespace'::regclass::oid::int, hashtext($1)";
const CREATE = `insert into namespace (name, revision, turn_id, sequence, turn_time) values ($1, 0, '', 0, clock_timestamp())
  on conflict do nothing returning name`;
const READ = `select sequence::float8, ${toMillis("clock_timestamp()")} as clock from namespace where name = $1`;

export function transact<Result>(
  database: Database,
  namespace: string,
  { shared, creates, weight = 0 }: TransactionOptions,
  work: (transaction: OpenTransaction) => Promise<Result>,
): Promise<Result> {
  const values = [namespace];
  const first = [
    ...(database.embedded ? [] : [{ text: MARK, values: [patienceFor(weight) + TURN_WAIT_MS] }]),
    { text: `select pg_advisory_xact_lock${shared ? "_shared" : ""}(${CONFIGURATION})`, values },
    ...(creates ? [{ text: CREATE, values }] : []),
    { text: READ, values },
  ];
  return database
    .transactional(async (em, session) => {
      const results = await session.run(first);
      const head = results.at(-1)?.rows[0] as Pick<OpenTransaction, "sequence" | "clock"> | undefined;
      if (!head) throw namespaceNotFound(namespace);
      const created = creates === true && results.at(-2)?.rows.length === 1;
      return showingLife(session, () => work({ ...head, em, created, channel: channelOn(session, database.embedded) }));
    })
    .catch(classify);
}
