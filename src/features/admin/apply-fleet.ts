import type { MessageInitShape } from "@bufbuild/protobuf";
import { normaliseName } from "../../core/capability/normalise.js";
import { differenceOf } from "../../core/fleet/difference.js";
import { type ApplyFleetRequest, type ApplyFleetResponseSchema, ChangeAction } from "../../gen/caproute/v1/admin_pb.js";
import { agentSection, agentStateSection } from "../agents/sections.js";
import type { Context } from "../context.js";
import type { Call } from "../service.js";
import type { SectionReader } from "./section.js";
import { putSettings, settingsOf } from "./settings.js";

const namespaceSection: SectionReader = (request, _limits, name) => {
  const { allowAll } = request;
  const defaultAgent = request.defaultAgent && normaliseName(request.defaultAgent, "default_agent");
  return {
    apply({ draft, created }) {
      if (!created && allowAll === undefined && defaultAgent === undefined) return [];
      const before = created ? undefined : settingsOf(draft.fleet);
      putSettings(draft, { allowAll, defaultAgent });
      return [
        { kind: "namespace", name, ...differenceOf(before, settingsOf(draft.fleet), ["allowAll", "defaultAgent"]) },
      ];
    },
  };
};

/** In the order in which they are put. */
const SECTIONS: readonly SectionReader[] = [namespaceSection, agentSection, agentStateSection];

export function applyFleet(
  { turns, limits }: Context,
  request: ApplyFleetRequest,
  { namespace }: Call,
): Promise<MessageInitShape<typeof ApplyFleetResponseSchema>> {
  const sections = SECTIONS.map((read) => read(request, limits, namespace));
  return turns.submit(namespace, {
    alone: true,
    creates: request.createNamespace,
    dryRun: request.validateOnly,
    lookups: () => sections.flatMap((section) => section.lookups ?? []),
    run: (turn) => ({
      changes: sections
        .flatMap((section) => section.apply(turn))
        .map(({ kind, name, action, details }) => ({
          kind,
          name,
          action: ChangeAction[action],
          details: [...details],
        })),
      warnings: sections.flatMap((section) => section.warnings ?? []),
    }),
  });
}
