import { create, fromJson, type JsonObject, type JsonValue, toJson } from "@bufbuild/protobuf";
import { type Value, ValueSchema } from "@bufbuild/protobuf/wkt";
import { type Caller, seesPayloads } from "../../../api/caller.js";
import { boundedText } from "../../../api/fields.js";
import type { Limits } from "../../../core/limits.js";
import { invalid } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import { type InputSource, type Subscription, SubscriptionSchema } from "../../../gen/caproute/v1/trigger_pb.js";
import type { InputMapping, SubscriptionRow } from "../../../store/entities/triggers.js";
import { checkPointer } from "../events/pointer.js";
import { payloadToStore } from "../shared/put.js";
import { triggerFields } from "../shared/trigger.js";
import { CUT_KEY } from "./fitting.js";
import type { Selection } from "./matching.js";

function readMap<From, To>(
  map: Record<string, From>,
  field: string,
  most: number,
  read: (key: string, value: From, field: string) => To,
): Record<string, To> {
  const entries = Object.entries(map);
  if (entries.length > most) throw invalid(field, `has ${entries.length} entries; give at most ${most}`);
  // Decoding turns this key into the map's prototype.
  if (Object.hasOwn(map, "__proto__") || ![Object.prototype, null].includes(Object.getPrototypeOf(map)))
    throw invalid(field, "has the key __proto__; choose another");
  return Object.fromEntries(entries.map(([key, value]) => [key, read(key, value, `${field}[${quote(key)}]`)]));
}

function literalOf(value: Value, field: string): JsonValue {
  try {
    return toJson(ValueSchema, value);
  } catch {
    throw invalid(field, "is not a JSON value; give it one");
  }
}

function inputSourceOf(key: string, { source }: InputSource, field: string): InputMapping[string] {
  boundedText(key, field, 255);
  if (key === CUT_KEY) throw invalid(field, "is the key that says what was cut from an input; choose another");
  if (source.case === "pointer") return { pointer: checkPointer(source.value, `${field}.pointer`) };
  if (source.case === "literal") return { literal: literalOf(source.value, `${field}.literal`) };
  throw invalid(field, "is empty; give a pointer or a literal");
}

function literalsOf(mapping: InputMapping): JsonObject {
  return Object.fromEntries(
    Object.entries(mapping).map(([key, from]) => [key, "literal" in from ? from.literal : null]),
  );
}

/** A subscription's filter and mapping, checked. */
export function selectionOf(
  subscription: Subscription,
  limits: Limits,
  path = "subscription",
  stored?: InputMapping,
): Selection {
  const filter = readMap(subscription.filter, `${path}.filter`, 32, (pointer, pattern, field) => {
    checkPointer(pointer, field);
    return boundedText(pattern, field, 255);
  });
  const field = `${path}.input_mapping`;
  const inputMapping = readMap(subscription.inputMapping, field, 64, inputSourceOf);
  payloadToStore(literalsOf(inputMapping), stored && JSON.stringify(literalsOf(stored)), field, limits);
  return { filter, inputMapping };
}

/** What a subscription's message says that its row does not hold. */
export type Circumstances = Pick<Subscription, "connection" | "blockedReason" | "trouble">;

function sourceMessage(from: InputMapping[string], caller: Caller): InputSource["source"] {
  if ("pointer" in from) return { case: "pointer", value: from.pointer };
  if (!seesPayloads(caller)) return { case: undefined };
  return { case: "literal", value: fromJson(ValueSchema, from.literal, { recursionLimit: Infinity }) };
}

export function mappingMessage(mapping: InputMapping, caller: Caller): Record<string, Pick<InputSource, "source">> {
  return Object.fromEntries(
    Object.entries(mapping).map(([key, from]) => [key, { source: sourceMessage(from, caller) }]),
  );
}

export function subscriptionMessage(
  row: SubscriptionRow,
  caller: Caller,
  { connection, blockedReason, trouble }: Circumstances,
): Subscription {
  return create(SubscriptionSchema, {
    ...triggerFields(row),
    subscriptionId: row.id,
    connection,
    blockedReason,
    trouble,
    eventType: row.eventType,
    filter: { ...row.filter },
    inputMapping: mappingMessage(row.inputMapping, caller),
  });
}
