import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Limits } from "../../core/limits.js";
import { invalid } from "../../core/rejection.js";
import { PayloadEntity } from "../../store/entities/payloads.js";

/** A turn counts this many bytes of payload as one row. */
const BYTES_A_ROW = 2_000;

function checkValue(value: JsonValue, field: string, depthLeft: number, limits: Limits): void {
  if (typeof value === "number" && !Number.isFinite(value))
    throw invalid(field, `holds ${value}, which JSON cannot; send it as text`);
  if (typeof value !== "object" || value === null) return;
  if (depthLeft === 0) throw invalid(field, `is nested over ${limits.jsonDepth} deep; flatten it`);
  for (const inner of Object.values(value)) checkValue(inner, field, depthLeft - 1, limits);
}

/** For JSON that was checked when it came in, perhaps against a higher limit. */
export function atAnyDepth(limits: Limits): Limits {
  return { ...limits, jsonDepth: Infinity };
}

export function payloadText(value: JsonObject | undefined, field: string, limits: Limits): string {
  checkValue(value ?? {}, field, limits.jsonDepth, limits);
  return checkPayloadBytes(JSON.stringify(value ?? {}), field, limits);
}

export function checkPayloadBytes(json: string, field: string, limits: Limits): string {
  const bytes = Buffer.byteLength(json);
  if (bytes > limits.payloadBytes)
    throw invalid(
      field,
      `is ${bytes} bytes as JSON, over the limit of ${limits.payloadBytes}; store it elsewhere and send its address`,
    );
  return json;
}

export function weightOf(json: string): number {
  return 3 + json.length / BYTES_A_ROW;
}

export interface Payload {
  readonly input?: JsonObject;
  readonly output?: JsonObject;
}

/** Empty if the task has been pruned. */
export async function readPayload({ database }: Context, asker: Asker, id: string): Promise<Payload> {
  const { namespace } = asker;
  const row = await database.for(asker).em().findOne(PayloadEntity, { namespace, id });
  return row ? { input: JSON.parse(row.input), output: row.output ? JSON.parse(row.output) : undefined } : {};
}

/** One probe for each id. Given a list, the planner would scan all of a namespace that its statistics call small. */
const INPUTS = `select id, input from unnest($2::text[]) wanted,
  lateral (select id, input from task_payload where namespace = $1 and id = wanted offset 0) found`;

/** The inputs of tasks as JSON text, by id. */
export async function readInputs({ database }: Context, asker: Asker, ids: string[]): Promise<Map<string, string>> {
  const rows = await database.for(asker).query<{ id: string; input: string }>(INPUTS, [asker.namespace, ids]);
  return new Map(rows.map(({ id, input }) => [id, input]));
}
