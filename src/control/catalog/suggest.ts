import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { boundedNumber, boundedText } from "../../api/fields.js";
import type { Asker } from "../../api/resource/declaration.js";
import { canonical, FLOWS } from "../../core/capability/normalise.js";
import { patternWarnings } from "../../core/capability/warnings.js";
import {
  Flow,
  type SuggestCapabilitiesRequest,
  type SuggestCapabilitiesResponseSchema,
} from "../../gen/caproute/v1/catalog_pb.js";
import { WorkloadEntity } from "../../store/entities/catalog.js";

export async function suggestCapabilities(
  { database, engine }: Context,
  request: SuggestCapabilitiesRequest,
  asker: Asker,
): Promise<MessageInitShape<typeof SuggestCapabilitiesResponseSchema>> {
  const { namespace } = asker;
  const prefix = canonical(boundedText(request.prefix, "prefix", 255));
  const most = boundedNumber(Math.min(request.maxEntries || 20, 200), "max_entries", 1, 200);
  await engine.catchUp(namespace);
  const rows = await database
    .for(asker)
    .em()
    .find(WorkloadEntity, { namespace }, { fields: ["requirement"], orderBy: { requirement: "asc" } });
  const requirements = rows.map((row) => row.requirement);
  const completes = (text: string): boolean =>
    text.startsWith(prefix) || text.startsWith(prefix, text.indexOf(":") + 1);

  const offers: [Flow, string[]][] = FLOWS.map((flow) => [
    Flow[flow.toUpperCase() as Uppercase<typeof flow>],
    [`${flow}:*`, ...requirements.filter((text) => text.startsWith(`${flow}:`))],
  ]);
  const flows = [[Flow.UNSPECIFIED, ["*"]] as [Flow, string[]], ...offers].flatMap(([flow, all]) => {
    const found = all.filter(completes);
    return found.length === 0 ? [] : { flow, capabilities: found.slice(0, most), truncated: found.length > most };
  });
  return { flows, warnings: prefix === "" ? [] : patternWarnings([prefix]) };
}
