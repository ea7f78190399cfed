import pLimit from "p-limit";
import type { Logger } from "pino";
import type { Database } from "../database.js";
import type { Store } from "../store.js";
import { channelOn } from "./channel.js";
import { endFrozenHolders } from "./holders.js";
import { load } from "./load.js";
import { RECORD_OUTAGE } from "./outages.js";
import { beat, poll, signOff } from "./replicas.js";
import { transact } from "./transact.js";

/** Loads and transactions keep their connection for long. These leave some of the pool's nine to commits. */
const MOST_LOADS = 3;
const MOST_TRANSACTIONS = 4;

export function sqlStore(database: Database, log: Logger): Store {
  const { embedded, withSession } = database;
  const [loads, transactions] = [pLimit(MOST_LOADS), pLimit(MOST_TRANSACTIONS)];
  return {
    embedded,
    get refusal() {
      return database.disk.refusal;
    },
    load: (namespace) => loads(() => load(database, namespace)),
    read: (request) => withSession((session) => channelOn(session, embedded).read(request)),
    commit: (commits) => withSession((session) => channelOn(session, embedded).commit(commits)),
    withLock: (work) => withSession((session) => work(channelOn(session, embedded, true))),
    transact: (namespace, options, work) => transactions(() => transact(database, namespace, options, work)),
    endFrozenHolders: () => endFrozenHolders(database, log),
    beat: (replica, followed) => beat(database, replica, followed),
    poll: (namespaces) => poll(database, namespaces),
    recordOutage: async (namespace, millis) => void (await database.query(RECORD_OUTAGE, [namespace, millis])),
    signOff: (replica) => signOff(database, replica),
  };
}
