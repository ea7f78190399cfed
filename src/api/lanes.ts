import type { Database, Lane } from "../store/database.js";
import { laneOf } from "../store/lane.js";
import type { Claim } from "../store/limiter.js";
import type { Asker } from "./resource/declaration.js";

/** All that a feature gets of the database. It must say whose work it does, so that nobody can take the others' share. */
export interface Lanes {
  /** Pass the whole call where there is one: its statements then leave the queue when it is cancelled. */
  for(asker: Asker): Lane;
  /** For work that no token asked for. */
  forJob(job: string, namespace?: string): Lane;
}

export function claimOf({ namespace, caller, exchange }: Asker): Claim {
  return { namespace, party: caller.tokenId ?? caller.principal, call: exchange };
}

export function lanesOf(database: Database): Lanes {
  return {
    for: (asker) => laneOf(database, claimOf(asker)),
    forJob: (job, namespace) => laneOf(database, { namespace: namespace ?? `job ${job}`, party: job }),
  };
}
