import { atOnce } from "../../core/slices.js";
import { BEGIN, COMMIT, type Session } from "../database.js";
import { sqlState } from "../sql.js";
import { Blocked, type Channel, type Head, type Reading, RowRefused } from "../store.js";
import { commitCall, verdictsOf } from "./commit.js";
import { patienceFor } from "./holders.js";

/** A lock timeout, a serialisation failure and a deadlock. */
const BLOCKED = /^(55P03|40001|40P01)$/;
/** The classes of error that one command's rows can cause. */
const REFUSED_BY: Record<string, RowRefused["by"]> = { 22: "value", 54: "value", 23: "constraint", P0: "trigger" };

/** Throws a database's error as one that the engine can act on, if it is one. */
export function classify(error: unknown): never {
  const state = sqlState(error) ?? "";
  if (BLOCKED.test(state)) throw new Blocked(`blocked by another session (${state})`, { cause: error });
  const by = REFUSED_BY[state.slice(0, 2)];
  throw by ? new RowRefused(by, error as Error) : error;
}

type StoredReading = Omit<Reading, "head"> & { head: Record<keyof Head | "deletedThrough", never> | null };

/** With `ownsTransaction`, the first read begins one and a commit ends it. Otherwise both leave the session as it is. */
export function channelOn(session: Session, embedded: boolean, ownsTransaction = false): Channel {
  // Nobody else can wait for the embedded database's locks, and it must never end its one session.
  const patience = (weight: number): number => (embedded ? 0 : patienceFor(weight));
  let begins = ownsTransaction;
  return {
    async read({ namespace, revision, wanted, lockFor }) {
      const values = [namespace, revision, wanted, lockFor === undefined ? null : patience(lockFor)];
      const call = { text: "select * from caproute_read($1, $2, $3, $4)", values };
      const results = await session.run(begins ? [BEGIN, call] : [call]).catch(classify);
      begins = false;
      const reading = results.at(-1)?.rows[0] as StoredReading;
      if (!reading.head) return undefined;
      const { deletedThrough, ...head } = reading.head;
      const times = { dueTime: head.dueTime ?? Infinity, heartbeatDueTime: head.heartbeatDueTime ?? Infinity };
      return { deletedThrough: deletedThrough ?? undefined, ...reading, head: { ...head, ...times } };
    },
    async commit(commits, inSlices) {
      const weight = commits.reduce((sum, commit) => sum + commit.weight, 0);
      const call = commitCall(commits, patience(weight));
      const { statement, timeoutMs } = inSlices ? await inSlices(call) : atOnce(call);
      const [result] = await session
        .run(ownsTransaction ? [statement, COMMIT] : [statement], timeoutMs)
        .catch(classify);
      return verdictsOf(commits, result);
    },
  };
}
