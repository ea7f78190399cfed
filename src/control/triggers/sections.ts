import type { Storage } from "../../api/resource/declaration.js";
import { pruning } from "../../api/resource/prune.js";
import { checkDistinct, leftOut, type Section, type Stage } from "../../api/resource/section.js";
import { storedRows } from "../../api/resource/stored-rows.js";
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
import { isAgents } from "./shared/trigger.js";
import { putSubscriptions } from "./subscriptions/put.js";
import { subscriptions } from "./subscriptions/resource.js";

function sectionFor<Message, Row extends object>(
  storage: Storage<Row>,
  put: Put<Message, Row>,
  messagesOf: (request: ApplyFleetRequest) => readonly Message[],
  isAgentsOwn: (row: Row) => boolean = () => false,
): Section {
  const { kind } = storage;
  const read: Section["read"] = (request, limits, asker, context) => {
    let names = new Set<string>();
    const putAll: Stage = async (transaction) => {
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
      names = new Set(written.map(({ row }) => storage.nameOf(row)));
      return (turn) =>
        mapInSlices(written, ({ row, kept, finish }, at) => {
          const name = storage.nameOf(row);
          const { warnings, ...difference } = finish(turn);
          const placed = [...warnings, ...(kept ? [kept] : [])].map((text) => `${kind}s[${at}] (${name}): ${text}`);
          return { kind, name, ...difference, warnings: placed };
        });
    };
    const stays = (row: Row): boolean => isAgentsOwn(row) || names.has(storage.nameOf(row));
    return { put: putAll, prune: pruning(storage, stays, limits, asker.caller) };
  };
  return {
    read,
    async export(transaction, limits) {
      const rowsIn = await storedRows(storage, transaction, limits);
      return (fleet) => ({ entries: [], warnings: leftOut(`${kind}s`, rowsIn(fleet).map(storage.nameOf)) });
    },
  };
}

/** Each may name what is above it. */
export const TRIGGER_SECTIONS = {
  eventTypes: sectionFor(eventTypes, putEventTypes, (file) => file.eventTypes),
  connections: sectionFor(
    connections,
    putConnections,
    (file) => file.connections,
    ({ secret }) => secret === null,
  ),
  schedules: sectionFor(schedules, putSchedules, (file) => file.schedules, isAgents),
  subscriptions: sectionFor(subscriptions, putSubscriptions, (file) => file.subscriptions, isAgents),
};
