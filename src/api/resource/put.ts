import type { DescMessage, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import type { Draft } from "../../core/fleet/draft.js";
import type { Limits } from "../../core/limits.js";
import { mapInSlices } from "../../core/slices.js";
import { compareText } from "../../core/words.js";
import type { ApplyFleetRequest } from "../../gen/caproute/v1/admin_pb.js";
import type { Caller } from "../caller.js";
import { checkFits } from "../reply-size.js";
import { keyOf, type NamedResource } from "./declaration.js";
import { pruning } from "./prune.js";
import { messageOf } from "./read.js";
import { checkDistinct, type Section, type Stage } from "./section.js";
import { storedRows } from "./stored-rows.js";
import { checkStored, type Edit, stageEach } from "./write.js";

export type Tagged<Schema extends DescMessage> = MessageShape<Schema> & { readonly etag: string };

/** The edit that puts one message, from a Put or from a fleet file. */
export function putting<Row, Schema extends DescMessage>(
  resource: NamedResource<Row, Schema>,
  message: Tagged<Schema>,
  { field, caller, limits, createOnly }: { field: string; caller: Caller; limits: Limits; createOnly: boolean },
): Edit<Row> & { readonly row: Row; readonly field: string } {
  const row = resource.rowOf(message, field, limits);
  const key = keyOf(resource, row);
  const next = (before: Row | undefined): Row => {
    checkStored(resource, caller, key, before, { etag: message.etag, etagField: `${field}.etag`, createOnly });
    resource.check(row, before, field);
    return row;
  };
  return { key, row, field, next };
}

/** Refuses a row that no reply could hold. Returns its message. */
export function checkReadable<Row, Schema extends DescMessage>(
  resource: NamedResource<Row, Schema>,
  row: Row,
  { fleet, limits }: Draft,
  caller: Caller,
  field: string,
): MessageInitShape<Schema> {
  const message = messageOf(resource, row, { fleet, caller, related: undefined });
  return checkFits(resource.schema, message, limits, `make ${field} smaller`);
}

/** Whether a file has this row by other means than its list. Without a request: whether an export does. */
type Implied<Row> = (row: Row, request?: ApplyFleetRequest) => boolean;

export function sectionOf<Row extends object, Schema extends DescMessage>(
  resource: NamedResource<Row, Schema>,
  entriesOf: (request: ApplyFleetRequest) => readonly Tagged<Schema>[],
  implied?: Implied<Row>,
): Section<MessageInitShape<Schema>> {
  const { kind } = resource;
  return {
    *read(request, limits, { caller }, context) {
      const edits = yield* mapInSlices(entriesOf(request), (message, at) =>
        putting(resource, message, { field: `${kind}s[${at}]`, caller, limits, createOnly: false }),
      );
      const keys = edits.map(({ key }) => key);
      checkDistinct(keys, `${kind}s`);
      const named = new Set(keys);
      const stays = (row: Row): boolean => named.has(keyOf(resource, row)) || implied?.(row, request) === true;
      const put: Stage = async (transaction) => {
        await resource.checkTogether?.(transaction, {
          edits,
          prunes: request.prune.includes(`${kind}s`),
          caller,
          limits,
        });
        const finishes = await stageEach(resource, transaction, caller, edits);
        return (turn) =>
          mapInSlices(finishes, (finish, at) => {
            const difference = finish(turn);
            const { key, row, field } = edits[at] as (typeof edits)[number];
            checkReadable(resource, row, turn.draft, caller, field);
            const warnings = resource
              .review(row, turn.draft.fleet, field, context)
              .map((text) => `${field} (${key}): ${text}`);
            return { kind, name: key, ...difference, warnings };
          });
      };
      return { put, prune: pruning(resource, stays, limits, caller) };
    },
    async export(transaction, limits, { caller }) {
      const rowsIn = await storedRows(resource, transaction, limits);
      return function* (fleet) {
        const rows = rowsIn(fleet)
          .filter((row) => !implied?.(row))
          .sort((a, b) => compareText(keyOf(resource, a), keyOf(resource, b)));
        const view = { fleet, caller, related: undefined };
        return { entries: yield* mapInSlices(rows, (row) => resource.entry?.(row) ?? resource.message(row, view)) };
      };
    },
  };
}
