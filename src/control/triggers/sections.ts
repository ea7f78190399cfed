import { type Caller, seesPayloads } from "../../api/caller.js";
import type { Storage } from "../../api/resource/declaration.js";
import { pruning } from "../../api/resource/prune.js";
import { checkDistinct, leftOut, type Section, type Stage } from "../../api/resource/section.js";
import { storedOrmRows } from "../../api/resource/stored-rows.js";
import { inParts } from "../../api/resource/write.js";
import { canonical, normaliseName } from "../../core/capability/normalise.js";
import { mapInSlices } from "../../core/slices.js";
import { compareText } from "../../core/words.js";
import type { ApplyFleetRequest } from "../../gen/caproute/v1/admin_pb.js";
import type { Transaction } from "../../store/transaction.js";
import { putConnections } from "./connections/put.js";
import { connections } from "./connections/resource.js";
import { connectionEntries, eventTypeEntries, scheduleEntries, subscriptionEntries } from "./entries.js";
import { putEventTypes } from "./events/put.js";
import { eventTypes } from "./events/resource.js";
import { putSchedules, scheduleKey } from "./schedules/put.js";
import { schedules } from "./schedules/resource.js";
import type { Put } from "./shared/put.js";
import { isAgents } from "./shared/trigger.js";
import { putSubscriptions, subscriptionKey } from "./subscriptions/put.js";
import { subscriptions } from "./subscriptions/resource.js";

interface List<Message, Row> {
  readonly storage: Storage<Row>;
  readonly put: Put<Message, Row>;
  messagesOf(request: ApplyFleetRequest): readonly Message[];
  keyOf(message: Message): string;
  /** What agents made is neither pruned nor exported. */
  readonly agents?: { readonly words: string; readonly made: (row: NoInfer<Row>) => boolean };
  /** Whether it holds what a viewer is not shown. */
  hasPayload?(row: Row): boolean;
  entries(transaction: Transaction, rows: readonly Row[], caller: Caller): Promise<object[]> | object[];
}

function sectionFor<Message, Row extends object>(list: List<Message, Row>): Section {
  const { storage, agents } = list;
  const { kind, nameOf } = storage;
  const listName = `${kind}s`;
  return {
    *read(request, limits, asker, context) {
      const messages = list.messagesOf(request);
      const keys = yield* mapInSlices(messages, (message, at) =>
        normaliseName(list.keyOf(message), `${listName}[${at}].name`),
      );
      checkDistinct(keys, listName);
      const named = new Set<unknown>(keys);
      const stays = (row: Row): boolean =>
        named.has(nameOf(row)) || named.has(row[storage.key]) || agents?.made(row) === true;
      const file = {
        stays: request.prune.includes(listName) ? stays : undefined,
        workflows: request.prune.includes("workflows")
          ? new Set(yield* mapInSlices(request.workflows, ({ name }) => canonical(name)))
          : undefined,
      };
      const entries = messages.map((message, at) => ({ message, field: `${listName}[${at}]`, createOnly: false }));
      const put: Stage = async (transaction) => {
        const written = await inParts(transaction, entries, (part) =>
          list.put(context, transaction, asker, part, file),
        );
        // One entry may give the id of what another names.
        checkDistinct(
          written.map(({ row }) => nameOf(row)),
          listName,
        );
        return function* (turn) {
          const applied = yield* mapInSlices(written, ({ row, kept, finish }, at) => {
            const name = nameOf(row);
            const { warnings, ...difference } = finish(turn);
            const isListed = kept !== undefined && request.prune.length > 0;
            const texts = kept === undefined || isListed ? warnings : [...warnings, kept];
            const change = { kind, name, ...difference };
            const placed = texts.map((text) => `${listName}[${at}] (${name}): ${text}`);
            return [{ ...change, warnings: placed }, ...(isListed ? [{ ...change, kept }] : [])];
          });
          return applied.flat();
        };
      };
      return { put, prune: pruning(storage, stays, limits, asker.caller) };
    },
    async export(transaction, limits, { caller }) {
      const all = await storedOrmRows(storage, transaction, limits);
      all.sort((a, b) => compareText(nameOf(a), nameOf(b)));
      const rows = all.filter((row) => !agents?.made(row));
      const entries = await list.entries(transaction, rows, caller);
      const hidden = seesPayloads(caller) ? [] : rows.filter((row) => list.hasPayload?.(row));
      const warnings = [
        ...(agents ? leftOut(agents.words, all.filter(agents.made).map(nameOf)) : []),
        ...leftOut(`inputs that only admins see, of these ${listName},`, hidden.map(nameOf)),
      ];
      return () => ({ entries, warnings });
    },
  };
}

/** Each may name what is above it. */
export const TRIGGER_SECTIONS = {
  eventTypes: sectionFor({
    storage: eventTypes,
    put: putEventTypes,
    messagesOf: (file) => file.eventTypes,
    keyOf: ({ name }) => name,
    entries: (_transaction, rows) => eventTypeEntries(rows),
  }),
  connections: sectionFor({
    storage: connections,
    put: putConnections,
    messagesOf: (file) => file.connections,
    keyOf: ({ name }) => name,
    agents: { words: "agents' requests for connections", made: ({ secret }) => secret === null },
    entries: (_transaction, rows) => connectionEntries(rows),
  }),
  schedules: sectionFor({
    storage: schedules,
    put: putSchedules,
    messagesOf: (file) => file.schedules,
    keyOf: scheduleKey,
    agents: { words: "schedules that agents made", made: isAgents },
    hasPayload: ({ input }) => input !== "{}",
    entries: scheduleEntries,
  }),
  subscriptions: sectionFor({
    storage: subscriptions,
    put: putSubscriptions,
    messagesOf: (file) => file.subscriptions,
    keyOf: subscriptionKey,
    agents: { words: "subscriptions that agents made", made: isAgents },
    hasPayload: ({ inputMapping }) => Object.values(inputMapping).some((source) => "literal" in source),
    entries: subscriptionEntries,
  }),
};
