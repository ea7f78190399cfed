import {
  AdminService,
  type ApplyFleetRequest,
  type ApplyFleetResponse,
  ApplyFleetResponseSchema,
  ChangeAction,
  ChangeActionSchema,
} from "../gen/caproute/v1/admin_pb.js";
import type { Connection } from "./connection.js";
import { enumWord } from "./enums.js";
import { errorInfoOf, faultAt, messageOf, type Place, placeText } from "./failure.js";
import { printJson, printLines, printTable, printWarnings } from "./output.js";

/** A request made from files, and where each of its fields, such as `agents[3].capabilities[0]`, was written. */
export interface Submission {
  readonly request: ApplyFleetRequest;
  readonly places: ReadonlyMap<string, Place>;
  readonly warnings: readonly string[];
}

const LONGEST_DETAIL = 160;

/** A field that the file left out, such as a missing name, belongs to the entry around it. */
function placeOf(field: string, places: Submission["places"]): Place | undefined {
  const outer = field.replace(/(\[\d+\]|\.[^.[]+)$/, "");
  return places.get(field) ?? (outer === field ? undefined : placeOf(outer, places));
}

function shortened(detail: string): string {
  if (detail.length <= LONGEST_DETAIL) return detail;
  return `${detail.slice(0, LONGEST_DETAIL).replace(/ \S*$/, "")} … (--json has the rest)`;
}

function printChanges({ changes }: ApplyFleetResponse, dryRun: boolean): void {
  const rows = changes
    .filter(({ action }) => action !== ChangeAction.UNCHANGED)
    .flatMap(({ action, kind, name, details: [first = "", ...rest] }) => [
      [enumWord(ChangeActionSchema, action), kind, name, shortened(first)],
      ...rest.map((detail) => ["", "", "", shortened(detail)]),
    ]);
  printTable(rows);
  const counts = ChangeActionSchema.values.flatMap(({ number }) => {
    const count = changes.filter(({ action }) => action === number).length;
    return count === 0 ? [] : [`${count} ${enumWord(ChangeActionSchema, number)}`];
  });
  const summary = counts.join(", ") || "nothing to change";
  printLines(dryRun ? `Dry run, nothing was written: ${summary}.` : `Applied: ${summary}.`);
}

/** Applies the request, all or nothing, and reports in terms of the files that it came from. */
export async function submit(connection: Connection, { request, places, warnings }: Submission): Promise<void> {
  const response = await connection
    .client(AdminService)
    .applyFleet(request)
    .catch((error: unknown) => {
      const place = placeOf(errorInfoOf(error)?.metadata.field ?? "", places);
      throw place ? faultAt(place, messageOf(error)) : error;
    });
  const located = response.warnings.map((warning) => {
    const place = placeOf(/^\w+\[\d+\][\w.[\]]*/.exec(warning)?.[0] ?? "", places);
    return place ? `${placeText(place)}: ${warning}` : warning;
  });
  response.warnings = [...warnings, ...located];
  printWarnings(response.warnings);
  if (connection.json) printJson(ApplyFleetResponseSchema, response);
  else printChanges(response, request.validateOnly);
}
