import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { boundedNumber, boundedText } from "../../api/fields.js";
import type { Asker } from "../../api/resource/declaration.js";
import { canonical, FLOWS } from "../../core/capability/normalise.js";
import { patternWarnings } from "../../core/capability/warnings.js";
import { compareText } from "../../core/words.js";
import {
  Flow,
  type SuggestCapabilitiesRequest,
  type SuggestCapabilitiesResponseSchema,
} from "../../gen/caproute/v1/catalog_pb.js";
import type { Lane } from "../../store/database.js";
import { WorkloadEntity, type WorkloadRow } from "../../store/entities/catalog.js";
import { sql } from "../../store/fragment.js";
import { scanRows } from "../../store/scan.js";

/** How a flow's requirements can begin if they complete the prefix, with or without the flow. */
function startsOf(flow: string, prefix: string): string[] {
  if (flow.startsWith(prefix)) return [flow];
  return prefix.startsWith(flow) ? [prefix, flow + prefix] : [flow + prefix];
}

async function requirementsFrom(lane: Lane, namespace: string, start: string, most: number): Promise<string[]> {
  const run = sql`namespace = ${namespace} and requirement between ${start} and ${`${start}\u{10ffff}`}`;
  const sources = [{ entity: WorkloadEntity, run, fields: ["requirement"] }];
  const { rows } = await scanRows<WorkloadRow>(lane, { namespace, sources, key: "requirement", order: "asc", most });
  return rows.map(({ requirement }) => requirement);
}

export async function suggestCapabilities(
  { database, engine }: Context,
  request: SuggestCapabilitiesRequest,
  asker: Asker,
): Promise<MessageInitShape<typeof SuggestCapabilitiesResponseSchema>> {
  const { namespace } = asker;
  const prefix = canonical(boundedText(request.prefix, "prefix", 255));
  const most = boundedNumber(Math.min(request.maxEntries || 20, 200), "max_entries", 1, 200);
  await engine.catchUp(namespace);
  const completes = (text: string): boolean =>
    text.startsWith(prefix) || text.startsWith(prefix, text.indexOf(":") + 1);

  const offers: [Flow, string[]][] = [[Flow.UNSPECIFIED, ["*"]]];
  for (const flow of FLOWS) {
    const stored: string[] = [];
    for (const start of startsOf(`${flow}:`, prefix))
      stored.push(...(await requirementsFrom(database.for(asker), namespace, start, most + 1)));
    offers.push([
      Flow[flow.toUpperCase() as Uppercase<typeof flow>],
      [`${flow}:*`, ...new Set(stored.sort(compareText))],
    ]);
  }
  const flows = offers.flatMap(([flow, all]) => {
    const found = all.filter(completes);
    return found.length === 0 ? [] : { flow, capabilities: found.slice(0, most), truncated: found.length > most };
  });
  return { flows, warnings: prefix === "" ? [] : patternWarnings([prefix]) };
}
