import type { MessageInitShape } from "@bufbuild/protobuf";
import { mayCreateNamespaces } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { checkFits, fewWarnings, replyBytesOf, textBytes } from "../../api/reply-size.js";
import type { Applied, Section, SectionReader, SectionStep } from "../../api/resource/section.js";
import type { Call } from "../../api/service.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { differenceOf } from "../../core/fleet/difference.js";
import type { Limits } from "../../core/limits.js";
import { Rejection } from "../../core/rejection.js";
import { mapInSlices, type Sliced, sliced } from "../../core/slices.js";
import { countOf } from "../../core/words.js";
import type { Command } from "../../engine/command.js";
import {
  type ApplyFleetRequest,
  ApplyFleetResponseSchema,
  ChangeAction,
  type FleetChangeSchema,
} from "../../gen/caproute/v1/admin_pb.js";
import type { Transaction, TransactionOptions } from "../../store/transaction.js";
import { SECTIONS } from "./resources.js";
import { defaultAgentWarnings, putSettings, settingsOf } from "./settings.js";

/** The rest of a reply is left to a preview's routes. */
const DETAILED_SHARE = 0.9;
/** A change's tag, length and action. */
const LINE_BYTES = 12;
const PATTERNS_AN_ENTRY = 10;

const namespaceSection: SectionReader = (request, _limits, { namespace: name }) => {
  const { allowAll, ejection } = request;
  const defaultAgent = request.defaultAgent && normaliseName(request.defaultAgent, "default_agent");
  return ({ created }) =>
    ({ draft }) => {
      if (!created && [allowAll, defaultAgent, ejection].every((setting) => setting === undefined)) return [];
      const before = created ? undefined : settingsOf(draft.fleet);
      putSettings(draft, { allowAll, defaultAgent, ejection });
      const after = settingsOf(draft.fleet);
      const { action, details } = differenceOf(before, after, [
        "allowAll",
        "defaultAgent",
        ...(before ? (["ejection"] as const) : []),
      ]);
      return [
        {
          kind: "namespace",
          name,
          action,
          details: before || after.ejection ? details : [...details, "ejection: false"],
        },
      ];
    };
};

/** What `engine.transact` needs to put all of a fleet file or nothing. */
export interface FleetWrite {
  readonly options: TransactionOptions;
  body(transaction: Transaction): Promise<Command<Applied[]>>;
}

/** Refuses a file that would keep its namespace's other calls waiting for too long. Its entries were counted as it was decoded. */
function weightOf(request: ApplyFleetRequest, limits: Limits): number {
  const entries = Object.values(request).reduce<number>(
    (sum, list) => sum + (Array.isArray(list) ? list.length : 0),
    1,
  );
  const patterns = request.agents.reduce((sum, { capabilities }) => sum + capabilities.length, 0);
  const most = PATTERNS_AN_ENTRY * limits.entriesPerFleetFile;
  // As for PutAgent, each pattern counts as a row.
  if (patterns <= most) return entries + patterns;
  const message = `the fleet has ${patterns} patterns, and one commit takes ${most}; split it, or raise --entries-per-fleet-file`;
  throw new Rejection("MESSAGE_TOO_LARGE", message, { limit: String(most) });
}

/** Checks what can be checked of a fleet file before anything is read. */
export function* fleetWrite(request: ApplyFleetRequest, call: Call, context: Context): Sliced<FleetWrite> {
  const { engine, limits } = context;
  const { caller } = call;
  const weight = weightOf(request, limits);
  const sections: Section[] = [];
  for (const read of [namespaceSection, ...Object.values(SECTIONS)])
    sections.push(yield* sliced(read(request, limits, call, context)));
  return {
    options: { creates: request.createNamespace && mayCreateNamespaces(caller), weight },
    async body(transaction) {
      const steps: SectionStep[] = [];
      for (const section of sections) steps.push(await section(transaction, (work) => engine.inSlices(work)));
      return {
        actor: caller.principal,
        weight,
        dryRun: request.validateOnly,
        *run(turn) {
          let applied: Applied[] = [];
          for (const step of steps) applied = applied.concat(yield* sliced(step(turn)));
          // The settings are put first, but the default may be one of the file's own agents.
          const warnings = request.defaultAgent ? defaultAgentWarnings(turn.draft.fleet) : [];
          return applied.map((entry) => (entry.kind === "namespace" ? { ...entry, warnings } : entry));
        },
      };
    },
  };
}

export function fleetChangeMessage({
  kind,
  name,
  action,
  details,
}: Applied): MessageInitShape<typeof FleetChangeSchema> {
  return { kind, name, action: ChangeAction[action], details: [...details] };
}

export interface AppliedFields {
  readonly changes: MessageInitShape<typeof FleetChangeSchema>[];
  readonly warnings: string[];
}

/** Details give way, from the end, so that a large file still gets a line for each entry. */
export function* appliedFields(applied: readonly Applied[], limits: Limits): Sliced<AppliedFields> {
  const warnings = fewWarnings(applied.flatMap((entry) => entry.warnings ?? []));
  yield;
  const lines = applied.reduce((sum, { kind, name }) => sum + LINE_BYTES + textBytes([kind, name]), 0);
  let room = replyBytesOf(limits) * DETAILED_SHARE - lines - textBytes(warnings);
  let bare = 0;
  const changes = yield* mapInSlices(applied, (entry) => {
    room -= textBytes(entry.details);
    if (room >= 0 || entry.details.length === 0) return fleetChangeMessage(entry);
    bare++;
    return fleetChangeMessage({ ...entry, details: [] });
  });
  if (bare > 0) warnings.push(`the reply has no room for the details of the last ${countOf(bare, "change")}`);
  return checkFits(ApplyFleetResponseSchema, { changes, warnings }, limits, "split the fleet over several calls");
}
