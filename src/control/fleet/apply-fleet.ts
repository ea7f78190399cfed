import type { MessageInitShape } from "@bufbuild/protobuf";
import { mayCreateNamespaces } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { checkFits, fewWarnings, replyBytesOf, textBytes } from "../../api/reply-size.js";
import type { Asker } from "../../api/resource/declaration.js";
import { type Applied, PATTERNS_AN_ENTRY, type SectionStep, type Stage } from "../../api/resource/section.js";
import type { Call } from "../../api/service.js";
import { transactAs } from "../../api/transact-as.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { differenceOf } from "../../core/fleet/difference.js";
import type { Limits } from "../../core/limits.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { mapInSlices, type Sliced, sliced } from "../../core/slices.js";
import { countOf, quote, snakeCase } from "../../core/words.js";
import type { Command, Turn } from "../../engine/command.js";
import {
  type ApplyFleetRequest,
  ApplyFleetResponseSchema,
  ChangeAction,
  type FleetChangeSchema,
  KeptSchema,
} from "../../gen/caproute/v1/admin_pb.js";
import type { Transaction, TransactionOptions } from "../../store/transaction.js";
import { type Staging, withImpact } from "../impact/impact.js";
import { checkLapsing, consequencesOf } from "./consequences.js";
import { firstFew } from "./first-few.js";
import { SECTIONS } from "./resources.js";
import { defaultAgentWarnings, putSettings, settingsOf } from "./settings.js";

/** The rest of a reply is left to its other lists, such as a preview's routes. */
const DETAILED_SHARE = 0.9;
/** A change's tag, length and action. */
const LINE_BYTES = 12;

function settingsStage(request: ApplyFleetRequest, { namespace: name }: Asker): Stage {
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
}

/** The lists of a fleet file, as `prune` names them. */
export const LISTS = Object.keys(SECTIONS).map(snakeCase);

function checkPrune({ prune }: ApplyFleetRequest): void {
  const at = prune.findIndex((list) => !LISTS.includes(list));
  if (at >= 0) throw invalid(`prune[${at}]`, `${quote(prune[at] ?? "")} is no list; use one of ${LISTS.join(", ")}`);
}

/** What `engine.transact` needs to put all of a fleet file or nothing. */
interface FleetWrite {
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
  checkPrune(request);
  // How much is pruned is known only in the turn.
  const weight = weightOf(request, limits) + (request.prune.length > 0 ? limits.entriesPerFleetFile : 0);
  const puts = [settingsStage(request, call)];
  const prunes: Stage[] = [];
  for (const [field, { read, prunedWith }] of Object.entries(SECTIONS)) {
    const { put, prune } = yield* sliced(read(request, limits, call, context));
    puts.push(put);
    if (request.prune.some((list) => list === snakeCase(field) || list === prunedWith)) prunes.unshift(prune);
  }
  return {
    options: { creates: request.createNamespace && mayCreateNamespaces(caller), weight },
    async body(transaction) {
      const staged = async (stages: readonly Stage[]): Promise<SectionStep[]> => {
        const steps: SectionStep[] = [];
        for (const stage of stages) steps.push(await stage(transaction, (work) => engine.inSlices(work)));
        return steps;
      };
      const putting = await staged(puts);
      const pruning = await staged(prunes);
      return {
        actor: caller.principal,
        weight,
        dryRun: request.validateOnly,
        *run(turn) {
          const [put, pruned]: [Applied[][], Applied[][]] = [[], []];
          for (const step of pruning) pruned.unshift(yield* sliced(step(turn)));
          for (const step of putting) put.push(yield* sliced(step(turn)));
          // The settings are put first, but the default may be one of the file's own agents.
          const warnings = request.defaultAgent ? defaultAgentWarnings(turn.draft.fleet) : [];
          return [...put, ...pruned]
            .flat()
            .map((entry) => (entry.kind === "namespace" ? { ...entry, warnings } : entry));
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

interface AppliedFields {
  readonly changes: MessageInitShape<typeof FleetChangeSchema>[];
  readonly kept: MessageInitShape<typeof KeptSchema>[];
  readonly warnings: string[];
}

/** Details give way, from the end, so that a large file still gets a line for each entry. */
export function* appliedFields(all: readonly Applied[], limits: Limits): Sliced<AppliedFields> {
  const applied = all.filter(({ kept }) => kept === undefined);
  const kept = firstFew(
    KeptSchema,
    all.flatMap(({ kind, name, kept: reason }) => (reason === undefined ? [] : { kind, name, reason })),
    "kept",
  );
  const warnings = [...fewWarnings(applied.flatMap((entry) => entry.warnings ?? [])), ...kept.warnings];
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
  return checkApplied({ changes, kept: kept.entries, warnings }, limits);
}

function checkApplied<Reply extends AppliedFields>(reply: Reply, limits: Limits): Reply {
  return checkFits(ApplyFleetResponseSchema, reply, limits, "split the fleet over several calls");
}

export async function applyFleet(context: Context, request: ApplyFleetRequest, call: Call): Promise<AppliedFields> {
  const { engine, limits } = context;
  const { body, options } = await engine.inSlices(fleetWrite(request, call, context));

  function commit<Result>(staging: Staging<Result>, reply: (result: Result, turn: Turn) => Sliced<AppliedFields>) {
    const answered: Staging<AppliedFields> = async (transaction) => {
      const command = await staging(transaction);
      return {
        ...command,
        *run(turn) {
          return yield* reply(yield* sliced(command.run(turn)), turn);
        },
      };
    };
    return transactAs(context, call, answered, options);
  }

  if (request.prune.length === 0) return commit(body, (applied) => appliedFields(applied, limits));
  return commit(await withImpact(context, call, body), function* ({ result, impact }, { draft }) {
    const lapsing = checkLapsing(request, impact);
    const fields = yield* appliedFields(result, limits);
    const more = yield* consequencesOf(draft.fleet, impact);
    return checkApplied({ ...fields, ...more, warnings: [...fields.warnings, ...lapsing, ...more.warnings] }, limits);
  });
}
