import type { Storage } from "../../api/resource/declaration.js";
import { checkDistinct, type SectionReader } from "../../api/resource/section.js";
import { inParts } from "../../api/resource/write.js";
import { mapInSlices } from "../../core/slices.js";
import type { ApplyFleetRequest } from "../../gen/caproute/v1/admin_pb.js";
import { putConnections } from "./connections/put.js";
import { connections } from "./connections/resource.js";
import { putEventTypes } from "./events/put.js";
import { eventTypes } from "./events/resource.js";
import { putSchedules } from "./schedules/put.js";
import { schedules } from "./schedules/resource.js";
import type { Put } from "./shared/put.js";
import { putSubscriptions } from "./subscriptions/put.js";
import { subscriptions } from "./subscriptions/resource.js";

function sectionFor<Message, Row>(
  storage: Storage<Row>,
  put: Put<Message, Row>,
  messagesOf: (request: ApplyFleetRequest) => readonly Message[],
): SectionReader {
  const { kind } = storage;
  return (request, _limits, asker, context) => async (transaction) => {
    const entries = messagesOf(request).map((message, at) => ({
      message,
      field: `${kind}s[${at}]`,
      createOnly: false,
      inFile: true as const,
    }));
    const written = await inParts(transaction, entries, (part) => put(context, transaction, asker, part));
    checkDistinct(
      written.map(({ row }) => storage.nameOf(row)),
      `${kind}s`,
    );
    return (turn) =>
      mapInSlices(written, ({ row, kept, finish }, at) => {
        const name = storage.nameOf(row);
        const { warnings, ...difference } = finish(turn);
        const placed = [...warnings, ...(kept ? [kept] : [])].map((text) => `${kind}s[${at}] (${name}): ${text}`);
        return { kind, name, ...difference, warnings: placed };
      });
  };
}

/** Each may name what is above it. */
export const TRIGGER_SECTIONS = {
  eventTypes: sectionFor(eventTypes, putEventTypes, (file) => file.eventTypes),
  connections: sectionFor(connections, putConnections, (file) => file.connections),
  schedules: sectionFor(schedules, putSchedules, (file) => file.schedules),
  subscriptions: sectionFor(subscriptions, putSubscriptions, (file) => file.subscriptions),
};
