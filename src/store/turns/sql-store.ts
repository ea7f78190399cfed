import type { Logger } from "pino";
import type { Database } from "../database.js";
import { type Commit, isLarge, type Store } from "../store.js";
import { channelOn } from "./channel.js";
import { endFrozenHolders, showingLife } from "./holders.js";
import { load } from "./load.js";
import { RECORD_OUTAGE } from "./outages.js";
import { beat, poll, signOff } from "./replicas.js";
import { transact } from "./transact.js";

/** `secretKeys` gives the fingerprints of this replica's ring, which each beat shows to the others. */
export function sqlStore(database: Database, log: Logger, secretKeys = (): string[] => []): Store {
  const { embedded, withSession, shares } = database;
  const commit = (commits: readonly Commit[]) => withSession((session) => channelOn(session, embedded).commit(commits));
  return {
    embedded,
    get refusal() {
      return database.disk.refusal;
    },
    load: (namespace, inSlices) => shares.loads({ namespace }, () => load(database, namespace, inSlices)),
    read: (request) =>
      shares.turns(request, () => withSession((session) => channelOn(session, embedded).read(request))),
    commit(commits) {
      const large = commits.find(isLarge);
      return large ? shares.turns(large, () => commit(commits)) : commit(commits);
    },
    withLock: (namespace, work) =>
      shares.turns({ namespace }, () =>
        withSession((session) => showingLife(session, () => work(channelOn(session, embedded, true)))),
      ),
    transact: (namespace, options, work) =>
      shares.calls({ ...options.claim, namespace, party: "transactions" }, () =>
        transact(database, namespace, options, work),
      ),
    endFrozenHolders: () => endFrozenHolders(database, log),
    beat: (...what) => beat(database, secretKeys().join(" "), ...what),
    poll: (namespaces) => poll(database, namespaces),
    recordOutage: async (namespace, millis) => void (await database.query(RECORD_OUTAGE, [namespace, millis])),
    signOff: (replica) => signOff(database, replica),
  };
}
