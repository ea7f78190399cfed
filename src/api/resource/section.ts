import type { Difference } from "../../core/fleet/difference.js";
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

export interface Applied extends Difference {
  readonly kind: string;
  readonly name: string;
  /** Each starts with the entry's place in the request, by which the CLI finds its line. */
  readonly warnings?: readonly string[];
}

/** The part of a section that runs in the turn: it changes the fleet, or is checked against it. */
export type SectionStep = (turn: Turn) => Applied[] | Sliced<Applied[]>;

/** One kind of entry of a fleet file, checked and ready to be put. It writes what the ORM keeps, and returns the rest. */
export type Section = (transaction: Transaction, inSlices: Engine["inSlices"]) => SectionStep | Promise<SectionStep>;

export type SectionReader = (
  request: ApplyFleetRequest,
  limits: Limits,
  asker: Asker,
  context: Context,
) => Section | Sliced<Section>;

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
