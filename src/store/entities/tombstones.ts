import { EntitySchema } from "@mikro-orm/core";
import { counter, primary, text, time } from "./columns.js";

/** All that outlasts a namespace. */
interface TombstoneRow {
  name: string;
  /** No number that a deleted namespace of this name gave out is above this, and all of a later one's are. */
  sequence: number;
  deleteTime: number;
}

export const TombstoneEntity = new EntitySchema<TombstoneRow>({
  name: "Tombstone",
  properties: { name: primary(text()), sequence: counter(), deleteTime: time() },
});
