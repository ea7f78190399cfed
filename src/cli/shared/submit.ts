import { type Place, placeText } from "../../files/place.js";
import {
  AdminService,
  type ApplyFleetRequest,
  type ApplyFleetResponse,
  ApplyFleetResponseSchema,
} from "../../gen/caproute/v1/admin_pb.js";
import type { PreviewChangeResponse } from "../../gen/caproute/v1/audit_pb.js";
import { printChanges } from "./changes.js";
import type { Connection } from "./connection.js";
import { printAppliedEffects } from "./effects.js";
import { errorInfoOf, messageOf } from "./failure.js";
import { printJson, printLines, printWarnings } from "./output.js";
import { type PlanOptions, printPlan, readPlan } from "./plan.js";
import { withProgress } from "./progress.js";

/** A request made from files, and where each of its fields, such as `agents[3].capabilities[0]`, was written. */
export interface Submission {
  readonly request: ApplyFleetRequest;
  readonly places: ReadonlyMap<string, Place>;
  /** For a request joined from several documents: what each entry is called in its own, such as `agents[0]`. */
  readonly ownPaths?: ReadonlyMap<string, string>;
  readonly warnings: readonly string[];
}

/** A preview carries the request in this field, of which the files know nothing. */
const PREVIEWED = /(?<=^|\s)fleet\.(?=\w)/g;
const ENTRY = /(?<=^|\s)\w+\[\d+\]/g;

/** A field that the file left out, such as a missing name, belongs to the entry around it. */
function placeOf(field: string, places: Submission["places"]): Place | undefined {
  const outer = field.slice(0, Math.max(0, field.lastIndexOf("."), field.lastIndexOf("[")));
  return places.get(field) ?? (outer ? placeOf(outer, places) : undefined);
}

/** The server's text with the line of its field first, and that of any other entry beside it. */
function placed(text: string, field: string, { places, ownPaths }: Submission): string | undefined {
  const place = placeOf(field, places);
  if (!place) return undefined;
  const worded = text.replace(ENTRY, (entry) => {
    const other = field.startsWith(entry) ? undefined : places.get(entry);
    return `${ownPaths?.get(entry) ?? entry}${other ? ` at ${placeText(other)}` : ""}`;
  });
  return `${placeText(place)}: ${worded}`;
}

function tooLarge(error: unknown, { prune }: ApplyFleetRequest): Error {
  // A command with half of a section would prune the other half.
  const split =
    prune.length > 0 ? "give each section, whole, to a command of its own" : "split the input over several commands";
  return new Error(`${messageOf(error)}. Nothing was changed: ${split}, or give that option to "caproute serve"`);
}

/** Words a call's error and warnings in terms of the files that the request came from. */
export async function located<Response extends { warnings: string[] }>(
  call: Promise<Response>,
  submission: Submission,
): Promise<Response> {
  const response = await call.catch((error: unknown) => {
    const { reason, metadata } = errorInfoOf(error) ?? {};
    if (reason === "MESSAGE_TOO_LARGE") throw tooLarge(error, submission.request);
    const [text = "", field = ""] = [messageOf(error), metadata?.field].map((each) => each?.replace(PREVIEWED, ""));
    const message = placed(text, field, submission);
    throw message ? new Error(message) : error;
  });
  const warnings = response.warnings.map(
    (warning) => placed(warning, /^[\w.[\]]*/.exec(warning)?.[0] ?? "", submission) ?? warning,
  );
  return { ...response, warnings: [...submission.warnings, ...warnings] };
}

export function planOf(connection: Connection, submission: Submission): Promise<PreviewChangeResponse> {
  const { request } = submission;
  return located(readPlan(connection, request.namespace, { fleet: request }), submission);
}

export function applied({ client }: Connection, submission: Submission): Promise<ApplyFleetResponse> {
  return withProgress("Applying", () => located(client(AdminService).applyFleet(submission.request), submission));
}

function printApplied(response: ApplyFleetResponse): void {
  const summary = printChanges(response);
  printAppliedEffects(response);
  printLines(`Applied: ${summary}.`);
}

/** Applies the request, all or nothing, or prints its plan. */
export async function submit(connection: Connection, submission: Submission, options: PlanOptions): Promise<void> {
  if (options.dryRun) return printPlan(connection, await planOf(connection, submission), options);
  const response = await applied(connection, submission);
  printWarnings(response.warnings);
  if (connection.json) printJson(ApplyFleetResponseSchema, response);
  else printApplied(response);
}
