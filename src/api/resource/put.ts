import type { DescMessage, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import type { Draft } from "../../core/fleet/draft.js";
import type { Limits } from "../../core/limits.js";
import { mapInSlices } from "../../core/slices.js";
import type { ApplyFleetRequest } from "../../gen/caproute/v1/admin_pb.js";
import type { Caller } from "../caller.js";
import { checkFits } from "../reply-size.js";
import { keyOf, type NamedResource } from "./declaration.js";
import { messageOf } from "./read.js";
import { checkDistinct, type SectionReader } from "./section.js";
import { checkStored, type Edit, stageEach } from "./write.js";

export type Tagged<Schema extends DescMessage> = MessageShape<Schema> & { readonly etag: string };

/** The edit that puts one message, from a Put or from a fleet file. */
export function putting<Row, Schema extends DescMessage>(
  resource: NamedResource<Row, Schema>,
  message: Tagged<Schema>,
  { field, limits, createOnly }: { field: string; limits: Limits; createOnly: boolean },
): Edit<Row> & { readonly row: Row; readonly field: string } {
  const row = resource.rowOf(message, field, limits);
  const key = keyOf(resource, row);
  const next = (before: Row | undefined): Row => {
    checkStored(resource, key, before, { etag: message.etag, etagField: `${field}.etag`, createOnly });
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

export function sectionOf<Row extends object, Schema extends DescMessage>(
  resource: NamedResource<Row, Schema>,
  entriesOf: (request: ApplyFleetRequest) => readonly Tagged<Schema>[],
): SectionReader {
  const { kind } = resource;
  return function* (request, limits, { caller }) {
    const edits = yield* mapInSlices(entriesOf(request), (message, at) =>
      putting(resource, message, { field: `${kind}s[${at}]`, limits, createOnly: false }),
    );
    checkDistinct(
      edits.map(({ key }) => key),
      `${kind}s`,
    );
    return async (transaction) => {
      const finishes = await stageEach(resource, transaction, caller, edits);
      return (turn) =>
        mapInSlices(finishes, (finish, at) => {
          const difference = finish(turn);
          const { key, row, field } = edits[at] as (typeof edits)[number];
          checkReadable(resource, row, turn.draft, caller, field);
          const warnings = resource.review(row, turn.draft.fleet, field).map((text) => `${field} (${key}): ${text}`);
          return { kind, name: key, ...difference, warnings };
        });
    };
  };
}
