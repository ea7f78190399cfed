import type { EntityManager } from "@mikro-orm/postgresql";
import type { Rejection } from "../../src/core/rejection.js";
import { Limiter } from "../../src/store/limiter.js";
import type { Channel, Reading, ReadRequest, Store } from "../../src/store/store.js";
import { databaseFull, databaseUnavailable } from "../../src/store/unavailable.js";
import type { Database } from "./database.js";
import type { Link, Operation } from "./link.js";
import { Session } from "./sessions.js";

/** Small, so that stories often need more than one. */
const LOG_PAGE = 4;

/** First come, first served, for as long as it takes. */
function atOnce(places: number): <Result>(work: () => Promise<Result>) => Promise<Result> {
  const limiter = new Limiter({ places, waitMs: Infinity, after: () => () => undefined });
  let claims = 0;
  return (work) => limiter.run({ namespace: String(claims++) }, work);
}

/** One replica's way to the simulated database, with as many connections as `sqlStore` has. */
export function simulatedStore(database: Database, link: Link, embedded: boolean): Store {
  const [connections, transactions] = [atOnce(embedded ? 1 : 9), atOnce(5)];
  let refusal: Rejection | undefined;

  function statement<Result>(
    session: Session,
    operation: Operation,
    work: () => Result | Promise<Result>,
    ends = false,
  ) {
    const checkOpen = (): void => {
      if (session.ended) throw databaseUnavailable(new Error("the session was ended"));
    };
    return link.trip(operation, async () => {
      checkOpen();
      session.overdueTime = Infinity;
      try {
        const result = await work();
        checkOpen();
        if (ends) database.end(session, "commit");
        session.overdueTime = database.clock + session.patience;
        return result;
      } catch (error) {
        database.end(session, "rollback");
        throw error;
      }
    });
  }

  function alone<Result>(operation: Operation, work: (session: Session) => Result | Promise<Result>): Promise<Result> {
    const session = new Session();
    return connections(() => statement(session, operation, () => work(session), true));
  }

  function inSession<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    const session = new Session();
    return connections(() =>
      work(session).finally(() => {
        // Across a cut the database does not hear that the connection has closed.
        if (embedded || !link.cut) database.end(session, "rollback");
      }),
    );
  }

  async function readPage(session: Session, request: ReadRequest): Promise<Reading | undefined> {
    const reading = await database.read(session, request);
    return reading && { ...reading, entries: reading.entries.slice(0, LOG_PAGE) };
  }

  const channelOn = (session: Session, commitEnds: boolean): Channel => ({
    read: (request) => statement(session, "read", () => readPage(session, request)),
    commit: (commits) => statement(session, "commit", () => database.commit(session, commits), commitEnds),
  });

  return {
    embedded,
    get refusal() {
      return refusal;
    },
    load: (namespace) =>
      alone("load", () => {
        const stored = database.namespaces.get(namespace);
        return stored && { revision: stored.head.revision, turnId: stored.head.turnId, fleet: stored.load() };
      }),
    read: (request) => alone("read", (session) => readPage(session, request)),
    commit: (commits) => alone("commit", (session) => database.commit(session, commits)),
    withLock: (_namespace, work) => inSession((session) => work(channelOn(session, true))),
    transact: (namespace, options, work) =>
      transactions(() =>
        inSession(async (session) => {
          const open = await statement(session, "begin", () => database.configure(session, namespace, options));
          const em = { persist: (entity: object) => session.entities.push(entity), flush: async () => undefined };
          const result = await work({
            ...open,
            em: em as unknown as EntityManager,
            channel: channelOn(session, false),
          });
          await statement(session, "end", () => undefined, true);
          return result;
        }),
      ),
    endFrozenHolders: () => alone("other", () => database.endFrozenHolders()),
    async beat(replica, followed, backlog) {
      const [beat, full] = await alone(
        "beat",
        () => [database.beat(replica, followed, backlog), database.full] as const,
      );
      refusal = full ? databaseFull(undefined) : undefined;
      return beat;
    },
    poll: (namespaces) => alone("other", () => database.poll(namespaces)),
    recordOutage: (namespace, millis) => alone("other", () => database.recordOutage(namespace, millis)),
    signOff: (replica) => alone("other", () => database.signOff(replica)),
  };
}
