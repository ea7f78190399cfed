import { abridged, type Difference } from "../../core/fleet/difference.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Limits } from "../../core/limits.js";
import { invalid } from "../../core/rejection.js";
import type { Sliced } from "../../core/slices.js";
import { quote } from "../../core/words.js";
import type { Turn } from "../../engine/command.js";
import type { Engine } from "../../engine/engine.js";
import type { ApplyFleetRequest } from "../../gen/caproute/v1/admin_pb.js";
import type { Transaction } from "../../store/transaction.js";
import type { Context } from "../context.js";
import type { Asker } from "./declaration.js";

/** The agents of a file may have this many patterns for each entry that it may have. */
export const PATTERNS_AN_ENTRY = 10;

export interface Applied extends Difference {
  readonly kind: string;
  readonly name: string;
  /** Each starts with the entry's place in the request, by which the CLI finds its line. */
  readonly warnings?: readonly string[];
  /** Set if this is no change, but something that pruning leaves on purpose. It says why. */
  readonly kept?: string;
}

/** The part of a stage that runs in the turn: it changes the fleet, or is checked against it. */
export type SectionStep = (turn: Turn) => Applied[] | Sliced<Applied[]>;

/** Writes what the ORM keeps, and returns the rest. Either may run more than once. */
export type Stage = (transaction: Transaction, inSlices: Engine["inSlices"]) => SectionStep | Promise<SectionStep>;

/** One list of a fleet file, checked and ready. */
export interface Entries {
  readonly put: Stage;
  /**
   * Deletes what the list leaves out. The stages run after all that put, and the last section's first, so that no row
   * goes before those that refer to it. Their steps run before all that put, and so free names and room in the fleet.
   */
  readonly prune: Stage;
}

export interface Exported<Entry> {
  /** Read after the turn, so it must not look at the fleet. An entry states no default, nor anything read-only. */
  readonly entries: Iterable<Entry>;
  /** What is left out. */
  readonly warnings?: readonly string[];
}

/** The part of an export that runs in the turn. */
export type ExportStep<Entry> = (fleet: Fleet) => Exported<Entry> | Sliced<Exported<Entry>>;

/** One kind of entry of a fleet file. `sectionOf` makes it from a resource's declaration. */
export interface Section<Entry extends object = object> {
  read(request: ApplyFleetRequest, limits: Limits, asker: Asker, context: Context): Entries | Sliced<Entries>;
  /** Reads what the ORM keeps, and returns the rest. */
  export(transaction: Transaction, limits: Limits, asker: Asker): ExportStep<Entry> | Promise<ExportStep<Entry>>;
  /** Another list whose pruning takes this one along. */
  readonly prunedWith?: string;
}

/** A warning for an export. */
export function leftOut(what: string, names: readonly string[]): string[] {
  return names.length === 0 ? [] : [`${what} are left out: ${abridged(names)}`];
}

/** Refuses a list in which two entries would be the same resource, since one would silently replace the other. */
export function checkDistinct(names: readonly string[], list: string, property = "name"): void {
  const seen = new Map<string, number>();
  for (const [at, name] of names.entries()) {
    const first = seen.get(name);
    if (first !== undefined)
      throw invalid(
        `${list}[${at}].${property}`,
        `${quote(name)} is also that of ${list}[${first}]; rename or remove one`,
      );
    seen.set(name, at);
  }
}
