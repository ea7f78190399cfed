import type { DescField, DescMessage, DescMethod } from "@bufbuild/protobuf";
import { ScalarType } from "@bufbuild/protobuf";
import { MethodOptions_IdempotencyLevel } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { STATUS } from "../../src/core/rejection.js";
import { COMMENTS } from "../../src/gen/comments.js";
import { SERVICES } from "../../src/sdk/contract.js";
import { typesWithin } from "../../src/server/http/message-schema.js";

const methods: DescMethod[] = Object.values(SERVICES).flatMap((service) => service.methods);
const nameOf = ({ parent, name }: DescField | DescMethod): string => `${parent.typeName}.${name}`;
const commentOf = (element: DescField | DescMethod): string => COMMENTS[nameOf(element)] ?? "";
const fieldsWithin = (messages: DescMessage[]): DescField[] =>
  [...typesWithin(messages)].flatMap((type) =>
    type.kind === "message" && type.typeName.startsWith("caproute.") ? type.fields : [],
  );

const everyField = fieldsWithin(methods.flatMap(({ input, output }) => [input, output]));
const sent = fieldsWithin(methods.map(({ input }) => input)).filter((field) => !/^Read-only/.test(commentOf(field)));
const isPaged = ({ input, output }: DescMethod): boolean =>
  "pageSize" in input.field && "pageToken" in input.field && "nextPageToken" in output.field;

const FAILURE = new RegExp(`${Object.keys(STATUS).join("|")}|[Aa]s in [A-Z]|fails as`);

test("every request has a namespace as its first field", () => {
  expect(methods.filter(({ input }) => input.fields[0]?.name !== "namespace").map(nameOf)).toEqual([]);
});

test("every field that a caller sends says what leaving it out means", () => {
  const silent = sent.filter(
    (field) => !/(Unset|Empty|unset)\b.* means|Required|[Aa]s in [A-Z]/.test(commentOf(field)),
  );
  expect(silent.map(nameOf)).toEqual([
    // This one is only compared with the token's.
    "caproute.v1.ListNamespacesRequest.namespace",
  ]);
});

test("every field that a caller can get wrong names its failure", () => {
  const plain = sent.filter((field) => field.scalar !== ScalarType.BOOL && field.name !== "delegation_scope");
  expect(plain.filter((field) => !FAILURE.test(commentOf(field))).map(nameOf)).toEqual([
    // These are never refused, and say so.
    "caproute.v1.LeaseRequest.traceparent",
    "caproute.v1.DispatchRequest.traceparent",
    "caproute.v1.CompleteTaskRequest.error",
    "caproute.v1.DryRunSubscriptionRequest.payload",
  ]);
});

test("every RPC that is not a plain list names a failure", () => {
  expect(methods.filter((method) => !isPaged(method) && !FAILURE.test(commentOf(method))).map(nameOf)).toEqual([]);
});

test("every reply with a list of resources is paged, unless its request bounds it", () => {
  const listing = methods.filter(({ output }) =>
    output.fields.some((each) => each.fieldKind === "list" && each.message),
  );
  expect(listing.filter((method) => !isPaged(method)).map(({ name }) => name)).toEqual([
    "ApplyFleet",
    "SetAgentState",
    "BatchLease",
    "BatchRenew",
    "BatchRelease",
    "SuggestCapabilities",
    "BatchDispatch",
    "WatchResults",
    "BatchAppendTaskEvents",
    "BatchCompleteTask",
    "CountDecisions",
    "GetOverview",
    "CountPreferredGrants",
    "Watch",
    "DryRunSchedule",
  ]);
  expect(methods.filter((method) => method.name.startsWith("List") && !isPaged(method)).map(nameOf)).toEqual([]);
});

test("every read is marked as having no side effects", () => {
  const reads = methods.filter((method) => isPaged(method) || /^(Get|Count|Suggest|DryRun)/.test(method.name));
  const unmarked = reads.filter(({ idempotency }) => idempotency !== MethodOptions_IdempotencyLevel.NO_SIDE_EFFECTS);
  expect(unmarked.map(nameOf)).toEqual([]);
});

test("a field's name tells its type", () => {
  const misnamed = everyField.filter(
    (field) =>
      /_times?$/.test(field.name) !== (field.message?.name === "Timestamp") ||
      (field.name.endsWith("_count") && field.scalar !== ScalarType.INT32) ||
      (field.name.endsWith("_id") && field.scalar !== ScalarType.STRING),
  );
  expect(misnamed.map(nameOf)).toEqual([]);
});
