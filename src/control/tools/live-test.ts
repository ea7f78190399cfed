import { z } from "zod";
import type { Context } from "../../api/context.js";
import { SECOND } from "../../api/fields.js";
import type { Asker } from "../../api/resource/declaration.js";
import { type Subscription, SubscriptionSchema } from "../../gen/caproute/v1/trigger_pb.js";
import type { LiveTest } from "../../store/entities/approvals.js";
import { selectionOf } from "../triggers/subscriptions/message.js";
import { connectionOf, sourceOf } from "../triggers/subscriptions/source.js";
import { connection, matching } from "./arguments.js";
import { messageOf } from "./json.js";
import { eventsOf, exactly } from "./summary.js";
import { asked, READS, type Tool } from "./tool.js";

const TEST_SECONDS = 300;

/** Checks the events that a live test asks for. Unlike a subscription, it has no task to check. */
async function liveTestOf(context: Context, fields: Subscription, author: Asker): Promise<LiveTest> {
  const { principal } = author.caller;
  const selection = selectionOf(fields, context.limits);
  const source = await sourceOf(context, fields, author);
  const user = { principal, creator: principal };
  const { id } = await connectionOf(context.database.for(author).em(), source, user, author);
  return { ...selection, connectionId: id, eventType: source.eventType.name };
}

export const LIVE_TEST_TOOL: Tool = asked({
  name: "test_subscription",
  description:
    "Step 4. Once approved, it waits for one real event that passes the filter, and gives you that event and the input " +
    "that it maps to. It runs no task and leaves no subscription. Next is create_subscription.",
  hints: { ...READS, idempotentHint: false, openWorldHint: true },
  schema: z.strictObject({
    connection,
    ...matching,
    listen_seconds: z.int().min(1).max(3_600).optional().describe(`How long it waits. Unset means ${TEST_SECONDS}.`),
  }),
  async plan({ listen_seconds = TEST_SECONDS, ...values }, context, author) {
    const subscription = messageOf(SubscriptionSchema, values);
    return {
      summary: [
        `Waits up to ${listen_seconds} s for one ${eventsOf(subscription)}.`,
        `Shows that event's whole payload to ${exactly(author.caller.principal)}.`,
        "It dispatches no task and creates no subscription.",
      ],
      effect: { liveTest: await liveTestOf(context, subscription, author), millis: listen_seconds * SECOND },
    };
  },
});
