import { create, type DescField, type DescMessage, fromJson, type Message, ScalarType } from "@bufbuild/protobuf";
import { DurationSchema, StructSchema, TimestampSchema, ValueSchema } from "@bufbuild/protobuf/wkt";
import fc from "fast-check";
import { SERVICES } from "../../src/sdk/contract.js";
import { json } from "./inputs.js";

export const METHODS = Object.values(SERVICES).flatMap((service) => service.methods);

/** The values to draw from, which may depend on the field. */
export interface Values {
  text(field: DescField): fc.Arbitrary<string>;
  time(field: DescField): fc.Arbitrary<{ seconds: bigint; nanos: number }>;
}

const INTEGERS = fc.constantFrom(0, 1, 1, 2, 3, 100, -1, 2 ** 31 - 1, -(2 ** 31));

function elementOf(field: DescField, values: Values): fc.Arbitrary<unknown> {
  const { message, scalar } = field;
  if (field.enum) return fc.integer({ min: 0, max: field.enum.values.length });
  if (message === StructSchema) return json.map((a) => ({ a }));
  if (message === ValueSchema) return json.map((value) => fromJson(ValueSchema, value));
  if (message === DurationSchema || message === TimestampSchema) return values.time(field);
  if (message) return messagesOf(message, values);
  if (scalar === ScalarType.STRING) return values.text(field);
  if (scalar === ScalarType.BOOL) return fc.boolean();
  return scalar === ScalarType.INT64 ? INTEGERS.map(BigInt) : INTEGERS;
}

function entryOf(field: DescField, values: Values): fc.Arbitrary<[string, unknown]> {
  const element = elementOf(field, values);
  const { fieldKind, localName, oneof } = field;
  if (fieldKind === "list") return fc.array(element, { maxLength: 2 }).map((items) => [localName, items]);
  if (fieldKind === "map")
    return fc.dictionary(values.text(field), element, { maxKeys: 2 }).map((entries) => [localName, entries]);
  return element.map((value) => (oneof ? [oneof.localName, { case: localName, value }] : [localName, value]));
}

const NEEDED =
  /^(name|required_capabilities|cron|connection|event_type|role|flow|effect|provider|capabilities|groups)$/;

/** Without these, most requests would be refused before their other fields were read. */
function isNeeded({ name, number, message }: DescField): boolean {
  return NEEDED.test(name) || (number <= 2 && (message !== undefined || /_(id|name)$/.test(name)));
}

/** Messages with the fields that they need, and a few more. */
export function messagesOf(schema: DescMessage, values: Values): fc.Arbitrary<Message> {
  const entries = schema.fields.map((field) => entryOf(field, values));
  const needed = fc.tuple(...schema.fields.filter(isNeeded).map((field) => entryOf(field, values)));
  const more = entries.length > 0 ? fc.array(fc.oneof(...entries), { maxLength: 4 }) : fc.constant([]);
  return fc.tuple(needed, more).map((fields) => create(schema, Object.fromEntries(fields.flat())));
}
