import type { MessageInitShape } from "@bufbuild/protobuf";
import { mayCreateNamespaces } from "../../api/caller.js";
import type { Applied, SectionReader, SectionStep } from "../../api/resource/section.js";
import type { Call } from "../../api/service.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { differenceOf } from "../../core/fleet/difference.js";
import type { Limits } from "../../core/limits.js";
import { countOf } from "../../core/words.js";
import type { Command } from "../../engine/command.js";
import { type ApplyFleetRequest, ChangeAction, type FleetChangeSchema } from "../../gen/caproute/v1/admin_pb.js";
import type { Transaction, TransactionOptions } from "../../store/transaction.js";
import { SECTIONS } from "./resources.js";
import { defaultAgentWarnings, putSettings, settingsOf } from "./settings.js";

const MOST_WARNINGS = 1_000;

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

/** Checks what can be checked of a fleet file before anything is read. */
export function fleetWrite(request: ApplyFleetRequest, call: Call, limits: Limits): FleetWrite {
  const { caller } = call;
  const sections = [namespaceSection, ...Object.values(SECTIONS)].map((read) => read(request, limits, call));
  const weight = Object.values(request).reduce<number>((sum, list) => sum + (Array.isArray(list) ? list.length : 0), 1);
  return {
    options: { creates: request.createNamespace && mayCreateNamespaces(caller), weight },
    async body(transaction) {
      const steps: SectionStep[] = [];
      for (const section of sections) steps.push(await section(transaction));
      return {
        actor: caller.principal,
        weight,
        dryRun: request.validateOnly,
        run(turn) {
          const applied = steps.flatMap((step) => step(turn));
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

export function appliedFields(applied: readonly Applied[]): {
  changes: MessageInitShape<typeof FleetChangeSchema>[];
  warnings: string[];
} {
  const warnings = applied.flatMap((entry) => entry.warnings ?? []);
  const more = warnings.splice(MOST_WARNINGS).length;
  if (more > 0) warnings.push(`and ${countOf(more, "more warning")}`);
  return { changes: applied.map(fleetChangeMessage), warnings };
}
