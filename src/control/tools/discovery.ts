import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { z } from "zod";
import { visibleRows } from "../../api/resource/read.js";
import { isLongerThan } from "../../core/words.js";
import { DryRunSubscriptionRequestSchema, TriggerService } from "../../gen/caproute/v1/trigger_pb.js";
import { UNTRUSTED } from "../approvals/approval.js";
import { requestConnection } from "../triggers/connections/request.js";
import { connections } from "../triggers/connections/resource.js";
import { findEventType, searchEventTypes } from "../triggers/events/catalog.js";
import type { EventType, Listed } from "../triggers/events/event-type.js";
import { dryRunSubscription } from "../triggers/subscriptions/subscriptions.js";
import { matching } from "./arguments.js";
import { bestStateJson, connectionJson, providerJson } from "./connection-state.js";
import { optionalFields } from "./fields.js";
import { jsonOf, messageOf } from "./json.js";
import { ADDS, allowed, READS, type Tool } from "./tool.js";

const { method } = TriggerService;
const SAMPLE_BYTES = 8_000;
const SAMPLE_TEXT = 120;
const NO_BEST =
  "No event fits well. Describe only the event, or ask again with an alternative's event_type. " +
  "For another product than GitHub, an admin must first add its event types.";
const ALTERNATIVES = 4;
/** Room for each of GitHub's kinds of event. */
const OF_A_SOURCE = 100;
const LISTED_TEXT = 200;

function pickFromSource(count: number): string {
  const which =
    count > OF_A_SOURCE ? `${OF_A_SOURCE} of its ${count} events; describe one to find the others` : "all its events";
  return `No one event of this source fits. The alternatives are ${which}. Ask again with an event_type.`;
}

function cut(text: string, most: number): string {
  return isLongerThan(text, most) ? `${[...text].slice(0, most).join("")}…` : text;
}

/** Drops what mappings seldom need: API links, long text, all but a list's first item, and what lies too deep. */
function abridge(value: JsonValue, depth: number): JsonValue {
  if (typeof value === "string") return cut(value, SAMPLE_TEXT);
  if (typeof value !== "object" || value === null) return value;
  if (depth === 0) return "…";
  if (Array.isArray(value)) return value.slice(0, 1).map((item) => abridge(item, depth - 1));
  const kept = Object.entries(value).filter(([key]) => key === "html_url" || !key.endsWith("_url"));
  return Object.fromEntries(kept.map(([key, inner]) => [key, abridge(inner, depth - 1)]));
}

function sampleOf({ sample }: EventType): JsonObject {
  const fits = (value: JsonValue): boolean => Buffer.byteLength(JSON.stringify(value)) <= SAMPLE_BYTES;
  if (fits(sample)) return { sample_payload: sample, sample_abridged: false };
  const abridged = [6, 4, 3, 2, 1].map((depth) => abridge(sample, depth)).find(fits);
  return { sample_payload: abridged ?? {}, sample_abridged: true };
}

const findTriggers = allowed({
  name: "find_triggers",
  description:
    "Step 1 of reacting to outside events. For each use case it gives the best event, alternatives, the fields to " +
    "filter on, a sample payload, and whether you have a connection. Then: 2 dry_run_subscription on the sample, " +
    "3 request_connection if one is MISSING, 4 test_subscription on a real event, 5 create_subscription. " +
    "For work at set times, use create_schedule instead.",
  audience: "builders",
  hints: READS,
  schema: z.strictObject({
    use_cases: z
      .array(z.string().min(1).max(1_024))
      .min(1)
      .max(5)
      .describe(
        'One event each, in everyday words or by name: ["a new issue is opened"]. The name of a source lists its events.',
      ),
  }),
  async run({ use_cases }, context, call) {
    const visible = await visibleRows(context, connections, call);
    const brief = ({ name, description }: Listed): JsonObject => ({ event_type: name, description });
    const results: JsonObject[] = [];
    for (const [index, use_case] of use_cases.entries()) {
      const field = `use_cases[${index}]`;
      const { kind, types } = await searchEventTypes(context, call, use_case, field);
      const best = kind === "best" && types[0] && (await findEventType(context, call, types[0].name, field));
      const alternatives = types
        .slice(best ? 1 : 0)
        .slice(0, kind === "source" ? OF_A_SOURCE : ALTERNATIVES)
        .map((type) => brief({ ...type, description: cut(type.description, LISTED_TEXT) }));
      const found: JsonObject = best
        ? {
            best: {
              ...brief(best),
              provider: providerJson(best.provider),
              filter_fields: [...best.filterFields],
              ...sampleOf(best),
            },
            connection: bestStateJson(
              visible.filter(({ provider }) => provider === best.provider),
              call.caller,
            ),
          }
        : { best: null, next_step: kind === "source" ? pickFromSource(types.length) : NO_BEST };
      results.push({ use_case, ...found, alternatives });
    }
    return { notice: UNTRUSTED, results };
  },
});

const dryRun = allowed({
  name: "dry_run_subscription",
  description:
    "Step 2. Tries a filter and a mapping on the event's whole sample payload, and shows the input that a task would " +
    "get. It needs no connection and changes nothing. The sample is from another source than yours, so a filter on " +
    "your own names will not match it: the warnings show what each pointer found. Next is request_connection.",
  audience: "builders",
  hints: READS,
  schema: z.strictObject({
    ...matching,
    ...optionalFields(DryRunSubscriptionRequestSchema, { payload: "A payload to use in place of the sample." }),
  }),
  async run({ payload, ...subscription }, context, call) {
    const request = messageOf(DryRunSubscriptionRequestSchema, { subscription, payload });
    const response = await dryRunSubscription(context, request, call);
    return { notice: UNTRUSTED, ...jsonOf(method.dryRunSubscription.output, response) };
  },
});

const askForConnection = allowed({
  name: "request_connection",
  description:
    "Step 3. Asks a person to connect a source of events. They supply its secret, which you never see or send. " +
    "Once list_connections shows that it is READY, go on to test_subscription.",
  audience: "builders",
  hints: { ...ADDS, idempotentHint: true },
  schema: z.strictObject({
    name: z.string().describe("A name for it, such as acme-github."),
    provider: z
      .enum(["PROVIDER_GITHUB", "PROVIDER_STANDARD_WEBHOOKS", "GITHUB", "STANDARD_WEBHOOKS"])
      .describe("The event's provider, from find_triggers."),
    reason: z.string().describe("What you need it for, and from where. The person reads this."),
  }),
  async run(values, context, call) {
    const provider = values.provider.endsWith("GITHUB") ? "GITHUB" : "STANDARD_WEBHOOKS";
    return { connection: connectionJson(await requestConnection(context, { ...values, provider }, call), call.caller) };
  },
});

export const DISCOVERY_TOOLS: readonly Tool[] = [findTriggers, dryRun, askForConnection];
