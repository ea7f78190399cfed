import type { JsonObject, MessageInitShape } from "@bufbuild/protobuf";
import { digestOf } from "../../api/digest.js";
import { encodedSizeAtMost } from "../../api/encoded-size.js";
import { boundedText } from "../../api/fields.js";
import { checkFreeJson } from "../../api/free-json.js";
import { REPLY_BYTES } from "../../api/page-bytes.js";
import type { Page } from "../../api/paging.js";
import { replyBytesOf } from "../../api/reply-size.js";
import { takesObjects } from "../../core/capability/input-schema.js";
import { canonical, normalisePattern } from "../../core/capability/normalise.js";
import type { Detail } from "../../core/fleet/rows/agents.js";
import type { Limits } from "../../core/limits.js";
import { invalid } from "../../core/rejection.js";
import { compareText, countOf, quote } from "../../core/words.js";
import { type Agent, AgentSchema, type CapabilityDetailSchema } from "../../gen/caproute/v1/agent_pb.js";

/** The part of a reply that a declaration may fill. The rest is for the agent's health. */
const REPLY_SHARE = 0.75;

/** As JSON, in which a control character takes six. The schema is JSON already. */
function bytesOf({ capability, description, inputSchema, originalName }: Omit<Detail, "digest">): number {
  return Buffer.byteLength(JSON.stringify(capability + description + originalName) + inputSchema) - '""'.length;
}

function schemaText(schema: JsonObject | undefined, field: string, limits: Limits): string {
  if (schema === undefined) return "";
  if (!takesObjects(schema)) throw invalid(`${field}.type`, 'is not "object", but a task\'s input always is one');
  checkFreeJson(schema, field, limits);
  return JSON.stringify(schema);
}

/** Undefined if the message states none. `patterns` are its capabilities, normalised. */
export function detailsOf(
  agent: Agent,
  patterns: readonly string[],
  parent: string,
  limits: Limits,
): Detail[] | undefined {
  if (agent.capabilityDetails.length === 0) return undefined;
  const list = `${parent}.capability_details`;
  const declared = new Set(patterns);
  const seen = new Map<string, number>();
  const details: Detail[] = [];
  let bytes = 0;
  for (const [at, entry] of agent.capabilityDetails.entries()) {
    const field = `${list}[${at}]`;
    const capability = normalisePattern(entry.capability, `${field}.capability`);
    if (seen.has(capability))
      throw invalid(
        `${field}.capability`,
        `${quote(entry.capability)} is described by entry ${seen.get(capability)} too; keep one`,
      );
    seen.set(capability, at);
    const { description } = entry;
    const originalName = boundedText(entry.originalName, `${field}.original_name`, 255);
    const inputSchema = schemaText(entry.inputSchema, `${field}.input_schema`, limits);
    if (!declared.has(capability) || !(description || inputSchema || originalName)) continue;
    bytes += bytesOf({ capability, description, inputSchema, originalName });
    if (bytes > limits.detailBytesPerAgent)
      throw invalid(
        list,
        `are over ${limits.detailBytesPerAgent} bytes as JSON; shorten them, split the agent, or raise --detail-bytes-per-agent`,
      );
    const digest = digestOf([capability, description, entry.inputSchema, originalName]);
    details.push({ capability, description, inputSchema, originalName, digest });
  }
  if (encodedSizeAtMost(AgentSchema, agent) > REPLY_SHARE * replyBytesOf(limits))
    throw invalid(list, "would not fit in one reply with the agent; shorten them, or split the agent");
  return details.sort((a, b) => compareText(a.capability, b.capability));
}

/** Not an error: a client that does not know the field sends it back as it came, though it removed the capability. */
export function detailWarnings({ capabilityDetails }: Agent, patterns: readonly string[]): string[] {
  if (capabilityDetails.length === 0) return [];
  const declared = new Set(patterns);
  const [first, ...others] = capabilityDetails.filter(({ capability }) => !declared.has(canonical(capability)));
  const more = others.length > 0 ? `, as ${countOf(others.length, "other is", "others are")}` : "";
  return first ? [`${quote(first.capability)} is not among the capabilities, so its detail is dropped${more}`] : [];
}

export function detailMessage({
  capability,
  description,
  inputSchema,
  originalName,
}: Detail): MessageInitShape<typeof CapabilityDetailSchema> {
  return { capability, description, inputSchema: inputSchema ? JSON.parse(inputSchema) : undefined, originalName };
}

/** Cuts a page before its schemas are parsed, since a thousand items could hold a gigabyte of them. */
export function shortened<Item>(
  { items, nextPageToken }: Page<Item>,
  detailsIn: (item: Item) => readonly Detail[],
  tokenAfter: (item: Item) => string,
): Page<Item> {
  let bytes = 0;
  const cut = items.findIndex((item, at) => {
    for (const detail of detailsIn(item)) bytes += bytesOf(detail);
    return at > 0 && bytes > REPLY_BYTES / 4;
  });
  if (cut < 0) return { items, nextPageToken };
  return { items: items.slice(0, cut), nextPageToken: tokenAfter(items[cut - 1] as Item) };
}
