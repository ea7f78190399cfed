import { faultAt, type Place, placeText } from "../../files/place.js";
import { AdminService, type ApplyFleetRequest, ApplyFleetResponseSchema } from "../../gen/caproute/v1/admin_pb.js";
import type { Connection } from "./connection.js";
import { errorInfoOf, messageOf } from "./failure.js";
import { printJson, printLines, printWarnings } from "./output.js";
import { type PlanOptions, printChanges, printPlan, readPlan } from "./plan.js";

/** A request made from files, and where each of its fields, such as `agents[3].capabilities[0]`, was written. */
export interface Submission {
  readonly request: ApplyFleetRequest;
  readonly places: ReadonlyMap<string, Place>;
  readonly warnings: readonly string[];
}

/** A preview carries the request in this field, of which the files know nothing. */
const PREVIEWED = /^fleet\./;

/** A field that the file left out, such as a missing name, belongs to the entry around it. */
function placeOf(field: string, places: Submission["places"]): Place | undefined {
  const outer = field.replace(/(\[\d+\]|\.[^.[]+)$/, "");
  return places.get(field) ?? (outer === field ? undefined : placeOf(outer, places));
}

/** Words a call's error and warnings in terms of the files that the request came from. */
export async function located<Response extends { warnings: string[] }>(
  call: Promise<Response>,
  { places, warnings }: Submission,
): Promise<Response> {
  const response = await call.catch((error: unknown) => {
    if (errorInfoOf(error)?.reason === "MESSAGE_TOO_LARGE") {
      throw new Error(
        `${messageOf(error)}. Nothing was changed: split the input over several commands, ` +
          'or give that option to "caproute serve"',
      );
    }
    const place = placeOf(errorInfoOf(error)?.metadata.field?.replace(PREVIEWED, "") ?? "", places);
    throw place ? faultAt(place, messageOf(error).replace(PREVIEWED, "")) : error;
  });
  const placed = response.warnings.map((warning) => {
    const place = placeOf(/^\w+\[\d+\][\w.[\]]*/.exec(warning)?.[0] ?? "", places);
    return place ? `${placeText(place)}: ${warning}` : warning;
  });
  return { ...response, warnings: [...warnings, ...placed] };
}

/** Applies the request, all or nothing, or prints its plan. */
export async function submit(connection: Connection, submission: Submission, options: PlanOptions): Promise<void> {
  const { request } = submission;
  if (options.dryRun) {
    const call = readPlan(connection, request.namespace, { fleet: request });
    return printPlan(connection, await located(call, submission), options);
  }
  const response = await located(connection.client(AdminService).applyFleet(request), submission);
  printWarnings(response.warnings);
  if (connection.json) printJson(ApplyFleetResponseSchema, response);
  else printLines(`Applied: ${printChanges(response.changes)}.`);
}
