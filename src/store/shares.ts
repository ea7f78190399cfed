// How the pool is shared. Two of its nine connections are in no share, so that commits, the beat and checks of tokens,
// which go straight to the pool, wait only for each other. On the embedded database they are next after what is running.
import { type Claim, Limiter } from "./limiter.js";

const SERVER = { all: 7, calls: 5, loads: 3, waitMs: 10_000 };
/** It runs on this thread, so a long wait only means that it is busy. */
const EMBEDDED = { all: 1, calls: 1, loads: 1, waitMs: 60_000 };
/** After a restart, thousands of namespaces may be wanted at once. */
const LOAD_WAIT_MS = 60_000;

type Share = <Result>(claim: Claim, work: () => Promise<Result>) => Promise<Result>;

/** Each runs work that takes one connection. */
export interface Shares {
  /** What a namespace's loop does on a connection of its own. The other two shares always leave it one. */
  readonly turns: Share;
  /** Reads and transactions. */
  readonly calls: Share;
  /** Apart from `calls`, because a transaction can wait for a load. */
  readonly loads: Share;
}

export function createShares(embedded: boolean): Shares {
  const { all: places, calls, loads, waitMs } = embedded ? EMBEDDED : SERVER;
  const all = new Limiter({ places, waitMs });
  const besideTurns = new Limiter({ places: Math.max(1, places - 1), waitMs });
  function within(name: string, limiter: Limiter): Share {
    return (claim, work) => {
      // A namespace's calls do not count as its turns. No real one has a space in its name.
      const apart = { namespace: `${name} ${claim.namespace}`, call: claim.call };
      return limiter.run(claim, () => besideTurns.run(apart, () => all.run(apart, work)));
    };
  }
  return {
    turns: (claim, work) => all.run(claim, work),
    calls: within("calls", new Limiter({ places: calls, waitMs })),
    loads: within("loads", new Limiter({ places: loads, waitMs: LOAD_WAIT_MS })),
  };
}
