import { ChangeAction, ChangeActionSchema, type FleetChange, type Kept } from "../../gen/caproute/v1/admin_pb.js";
import type { Colour } from "./colour.js";
import { enumWord } from "./enums.js";
import { printTable, shortened } from "./output.js";

interface Mark {
  readonly sign: string;
  readonly colour?: Colour;
}

export const MARKS: Readonly<Partial<Record<ChangeAction, Mark>>> = {
  [ChangeAction.CREATED]: { sign: "+", colour: "green" },
  [ChangeAction.UPDATED]: { sign: "~", colour: "yellow" },
  [ChangeAction.DELETED]: { sign: "-", colour: "red" },
};
const KEPT: Mark = { sign: "!", colour: "cyan" };

interface Changes {
  readonly changes: readonly FleetChange[];
  readonly kept?: readonly Kept[];
}

/** Prints what changes, and returns it in a few words. A plan marks its lines, and cuts no update short. */
export function printChanges({ changes, kept = [] }: Changes, isPlan = false): string {
  const entries = [
    ...changes
      .filter(({ action }) => action !== ChangeAction.UNCHANGED)
      .map(({ action, kind, name, details }) => ({
        mark: MARKS[action] ?? { sign: "?" },
        cells: [enumWord(ChangeActionSchema, action), kind, name],
        details: isPlan && action === ChangeAction.UPDATED ? details : details.map(shortened),
      })),
    ...kept.map(({ kind, name, reason }) => ({ mark: KEPT, cells: ["kept", kind, name], details: [reason] })),
  ];
  const lines = entries.flatMap(
    ({ mark: { sign, colour }, cells: [word = "", ...names], details: [first = "", ...rest] }) => [
      { colour, cells: [isPlan ? `${sign} ${word}` : word, ...names, first] },
      ...rest.map((detail) => ({ colour, cells: ["", "", "", detail] })),
    ],
  );
  printTable(
    lines.map(({ cells }) => cells),
    lines.map(({ colour }) => colour),
  );
  const counts = ChangeActionSchema.values.flatMap(({ number }) => {
    const count = changes.filter(({ action }) => action === number).length;
    return count === 0 ? [] : [`${count} ${enumWord(ChangeActionSchema, number)}`];
  });
  if (kept.length > 0) counts.push(`${kept.length} kept`);
  return counts.join(", ") || "nothing to change";
}
