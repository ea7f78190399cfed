import { setImmediate } from "node:timers/promises";
import { create, type DescField, type DescMessage, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { cursorNow } from "../../api/cursor.js";
import { encodedSizeAtMost } from "../../api/encoded-size.js";
import type { Exported, ExportStep } from "../../api/resource/section.js";
import type { Call } from "../../api/service.js";
import { transactAs } from "../../api/transact-as.js";
import { forEachOf, type Sliced, sliced } from "../../core/slices.js";
import { ApplyFleetRequestSchema, type ExportFleetResponseSchema } from "../../gen/caproute/v1/admin_pb.js";
import { LISTS } from "./apply-fleet.js";
import { SECTIONS } from "./resources.js";
import { type Settings, settingsOf } from "./settings.js";

/** Small, since a part is encoded without a pause. */
const PART_BYTES = 128 * 1024;
/** About how much more of the heap an entry takes than of a message. */
const HEAP_A_BYTE = 4;

type Part = MessageInitShape<typeof ExportFleetResponseSchema>;

interface List extends Exported<object> {
  readonly field: string;
  readonly schema: DescMessage;
}

/** Under the lock on the configuration and in one turn, so that both kinds of row are of the same moment. */
function snapshot(context: Context, call: Call): Promise<{ settings: Settings; lists: List[] }> {
  const fields: Record<string, DescField> = ApplyFleetRequestSchema.field;
  return transactAs(context, call, async (transaction) => {
    const steps: [string, ExportStep<object>][] = [];
    for (const [field, section] of Object.entries(SECTIONS))
      steps.push([field, await section.export(transaction, context.limits, call)]);
    return {
      actor: call.caller.principal,
      dryRun: true,
      *run({ draft: { fleet } }) {
        const lists: List[] = [];
        for (const [field, step] of steps)
          lists.push({ field, schema: fields[field]?.message as DescMessage, ...(yield* sliced(step(fleet))) });
        return { settings: settingsOf(fleet), lists };
      },
    };
  });
}

/** What a reader that stalls keeps in the heap. Entries that are made as they are read share the fleet's own rows. */
function* heapOf(lists: readonly List[]): Sliced<number> {
  let bytes = PART_BYTES;
  for (const { schema, entries } of lists)
    yield* forEachOf(Array.isArray(entries) ? entries : [], (entry) => {
      bytes += encodedSizeAtMost(schema, entry);
    });
  return HEAP_A_BYTE * bytes;
}

function* partsOf({ schema, entries }: List): Iterable<object[]> {
  let part: object[] = [];
  let bytes = 0;
  for (const entry of entries) {
    const size = encodedSizeAtMost(schema, entry);
    if (part.length > 0 && bytes + size > PART_BYTES) {
      yield part;
      [part, bytes] = [[], 0];
    }
    part.push(entry);
    bytes += size;
  }
  if (part.length > 0) yield part;
}

function tooMany(count: number, unit: string, most: number, option: string): string[] {
  if (count <= most) return [];
  return [`the export has ${count} ${unit}, and one commit takes ${most}; to apply it, split it or raise ${option}`];
}

export async function* exportFleet(context: Context, call: Call): AsyncIterable<Part> {
  const { engine, limits } = context;
  const { namespace, exchange } = call;
  const cursor = await cursorNow(context, call);
  const { settings, lists } = await snapshot(context, call);
  exchange.reserveWait(await engine.inSlices(heapOf(lists)));
  exchange.park();
  const warnings = lists.flatMap((list) => list.warnings ?? []);
  yield { fleet: { namespace, ...settings, prune: LISTS }, warnings, cursor };
  let [count, bytes] = [0, 0];
  for (const list of lists)
    for (const part of partsOf(list)) {
      count += part.length;
      const fleet = create(ApplyFleetRequestSchema, { [list.field]: part });
      bytes += toBinary(ApplyFleetRequestSchema, fleet).length;
      yield { fleet };
      await setImmediate();
    }
  const excesses = [
    ...tooMany(count, "entries", limits.entriesPerFleetFile, "--entries-per-fleet-file"),
    ...tooMany(bytes, "bytes", limits.messageBytes, "--message-bytes"),
  ];
  if (excesses.length > 0) yield { warnings: excesses };
}
