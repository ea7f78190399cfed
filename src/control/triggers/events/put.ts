import { boundedText } from "../../../api/fields.js";
import { findByKeys } from "../../../api/resource/read.js";
import { checkStored, save } from "../../../api/resource/write.js";
import { checkClean } from "../../../core/capability/clean.js";
import { normaliseName } from "../../../core/capability/normalise.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import { mapInSlices } from "../../../core/slices.js";
import { quote } from "../../../core/words.js";
import type { EventType } from "../../../gen/caproute/v1/trigger_pb.js";
import type { EventTypeRow } from "../../../store/entities/triggers.js";
import { type Put, payloadToStore } from "../shared/put.js";
import { builtInEntries } from "./built-in.js";
import { eventTypes } from "./resource.js";

const SAMPLE_BYTES = 256 * 1_024;

function checkNewName(name: string, field: string, builtIn: ReadonlySet<string>): void {
  checkClean("", { [field]: name });
  if (/^github\.($|\.|[^.]+\.$)/.test(name))
    throw invalid(field, `${quote(name)} names no event of GitHub's; write github.EVENT or github.EVENT.ACTION`);
  if (builtIn.has(name))
    throw new Rejection("NAME_TAKEN", `${field} ${quote(name)} is built in; subscribe to it as it is`, { field });
}

export const putEventTypes: Put<EventType, EventTypeRow> = async (context, transaction, { caller }, entries) => {
  const limits = { ...context.limits, payloadBytes: SAMPLE_BYTES };
  const names = entries.map(({ message, field }) => normaliseName(message.name, `${field}.name`));
  const stored = await findByKeys(transaction, eventTypes, names);
  const builtIn = new Set((await builtInEntries()).map(({ item }) => item.name));
  return context.engine.inSlices(
    mapInSlices(entries, ({ message, field, createOnly }, at) => {
      const name = names[at] as string;
      const before = stored(name);
      checkStored(eventTypes, caller, name, before, { etag: message.etag, etagField: `${field}.etag`, createOnly });
      if (!before) checkNewName(name, `${field}.name`, builtIn);
      const row = {
        name,
        description: boundedText(message.description, `${field}.description`, 4_096),
        sample: payloadToStore(message.samplePayload, before?.sample, `${field}.sample_payload`, limits),
      };
      const record = save(eventTypes, transaction, caller, before, row);
      return { row, finish: (turn) => ({ ...record(turn), warnings: [] }) };
    }),
  );
};
