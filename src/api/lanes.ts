import type { Database, Lane } from "../store/database.js";
import type { Asker } from "./resource/declaration.js";

/** All that a feature gets of the database. It must say whose work it does, so that nobody can take the others' share. */
export interface Lanes {
  /** Pass the whole call where there is one: its statements then leave the queue when it is cancelled. */
  for(asker: Asker): Lane;
  /** For work that no token asked for. */
  forJob(job: string, namespace?: string): Lane;
}

export function lanesOf(database: Database): Lanes {
  return {
    for: ({ namespace, caller, exchange }) => database.lane({ namespace, party: caller.tokenId, call: exchange }),
    forJob: (job, namespace) => database.lane({ namespace: namespace ?? `job ${job}`, party: job }),
  };
}
