// A list's filters, from the address to the request.
import { type DescField, type DescMessage, type MessageInitShape, ScalarType } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { entriesOf } from "./entries.js";

interface Named {
  /** The request's field, and its name in the address. `q` stands for the field `query`. */
  readonly name: string;
  readonly label: string;
}

export type Filter = { /** It is behind "More filters" until it is used. */ readonly more?: boolean } & (
  | (Named & { readonly kind: "text"; readonly placeholder?: string })
  | (Named & {
      readonly kind: "choice";
      /** Unset means "any" and each value of the field's enum. Values are as in the address: `FAILED`, `true`. */
      readonly options?: readonly (readonly [value: string, label: string])[];
      /** What holds while the address says nothing. The address then says `any` for no filter. */
      readonly initial?: string;
    })
  /** The field `labels`, as `team=search env=prod`. */
  | { readonly kind: "labels" }
  /** The fields `startTime` and `endTime`, in ISO 8601. */
  | { readonly kind: "time" }
);

export function namesOf(filter: Filter): string[] {
  if (filter.kind === "time") return ["startTime", "endTime"];
  return [filter.kind === "labels" ? "labels" : filter.name];
}

export function fieldOf(input: DescMessage, name: string): DescField | undefined {
  return input.field[name] ?? (name === "q" ? input.field.query : undefined);
}

/** Undefined if the text is no value of the field. */
function parse(field: DescField, text: string): unknown {
  if (field.fieldKind === "map") {
    const pairs = entriesOf(text).map((entry) => /^([^=]+)=(.*)$/.exec(entry)?.slice(1));
    return pairs.every((pair) => pair !== undefined) ? Object.fromEntries(pairs) : undefined;
  }
  if (field.fieldKind === "list") return entriesOf(text);
  if (field.enum) return field.enum.values.find(({ localName }) => localName === text.toUpperCase())?.number;
  if (field.message) return Number.isNaN(Date.parse(text)) ? undefined : timestampFromMs(Date.parse(text));
  return field.scalar === ScalarType.BOOL ? text === "true" : text;
}

/** The request's fields for what `get` finds in the address. A value that cannot be read is an error, never no filter. */
export function readFilters<I extends DescMessage>(
  input: I,
  filters: readonly Filter[],
  get: (name: string) => string,
): { fields: MessageInitShape<I>; error: string | undefined } {
  const fields: Record<string, unknown> = {};
  let error: string | undefined;
  for (const filter of filters)
    for (const name of namesOf(filter)) {
      const text = get(name).trim() || (filter.kind === "choice" && filter.initial) || "";
      const field = fieldOf(input, name);
      if (!field) throw new Error(`${input.name} has no field ${name}`);
      if (text === "" || (filter.kind === "choice" && text === "any")) continue;
      fields[field.localName] = parse(field, text);
      if (fields[field.localName] !== undefined) continue;
      if (filter.kind === "labels") error = "Write each label as name=value.";
      else error = `“${text}” is not ${filter.kind === "time" ? "a time" : `a choice of ${filter.label}`}.`;
    }
  return { fields: fields as MessageInitShape<I>, error };
}
