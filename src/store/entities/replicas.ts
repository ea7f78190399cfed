import { EntitySchema } from "@mikro-orm/core";
import { optional, primary, text, time } from "./columns.js";
import type { Stored } from "./namespaces.js";

interface ReplicaRow {
  id: string;
  seenTime: number;
  /** When it last could have written a turn. The latest of all is when an outage began. */
  writableTime: number | null;
  /** Since when it has had renewals waiting, if it is behind. */
  backlogTime: number | null;
  /** The fingerprints of its ring, with spaces between. */
  secretKeys: string | null;
}

export const ReplicaEntity = new EntitySchema<ReplicaRow>({
  name: "Replica",
  properties: {
    id: primary(text()),
    seenTime: time(),
    writableTime: optional(time()),
    backlogTime: optional(time()),
    secretKeys: optional(text()),
  },
});

/** The latest time for which a namespace could not be written; or with an empty name, none could. */
export const OutageEntity = new EntitySchema<Stored<{ startTime: number; endTime: number }>>({
  name: "Outage",
  properties: { namespace: primary(text()), startTime: time(), endTime: time() },
});
