import { create } from "@bufbuild/protobuf";
import { z } from "zod";
import type { Context } from "../../api/context.js";
import type { Asker } from "../../api/resource/declaration.js";
import { getResource } from "../../api/resource/read.js";
import { ScheduleSchema, SubscriptionSchema, TriggerService } from "../../gen/caproute/v1/trigger_pb.js";
import type { Plan } from "../approvals/plan.js";
import { checkSchedule } from "../triggers/schedules/creation.js";
import { schedules } from "../triggers/schedules/resource.js";
import { scheduleDeletion, schedulePausing } from "../triggers/schedules/schedules.js";
import { subscriptions } from "../triggers/subscriptions/resource.js";
import { subscriptionDeletion, subscriptionPausing } from "../triggers/subscriptions/subscriptions.js";
import { exactly, scheduleSentences, subscriptionSentences } from "./summary.js";
import { ADDS, asked, effectOf, type Tool } from "./tool.js";

const { method } = TriggerService;

/** What pausing, resuming and removing need to know of one kind of trigger. */
interface Kind {
  readonly noun: "schedule" | "subscription";
  /** What the author's trigger does, and its next times if it were to run from now. */
  describe(
    context: Context,
    id: string,
    author: Asker,
    resuming: boolean,
  ): Promise<{ does: string[]; times: number[] }>;
  setPaused(context: Context, id: string, paused: boolean, author: Asker): Promise<Plan["effect"]>;
  remove(id: string, author: Asker): Plan["effect"];
}

const SCHEDULES: Kind = {
  noun: "schedule",
  async describe(context, id, author, resuming) {
    const schedule = create(ScheduleSchema, await getResource(context, schedules, id, author));
    const times = resuming ? (await checkSchedule(context, schedule, author)).nextTimes : [];
    return { does: scheduleSentences(schedule, author.caller), times };
  },
  setPaused: async (context, id, paused, author) =>
    effectOf(method.setScheduleState, await schedulePausing(context, { id, etag: "" }, paused, author)),
  remove: (id, author) => effectOf(method.deleteSchedule, scheduleDeletion({ id, etag: "" }, author)),
};

const SUBSCRIPTIONS: Kind = {
  noun: "subscription",
  async describe(context, id, author) {
    const subscription = create(SubscriptionSchema, await getResource(context, subscriptions, id, author));
    return { does: subscriptionSentences(subscription, author.caller), times: [] };
  },
  setPaused: async (context, id, paused, author) =>
    effectOf(method.setSubscriptionState, await subscriptionPausing(context, { id, etag: "" }, paused, author)),
  remove: (id, author) => effectOf(method.deleteSubscription, subscriptionDeletion({ id, etag: "" }, author)),
};

const ACTIONS = {
  pause: { verb: "Pauses", consequence: "It fires nothing until it is resumed." },
  resume: { verb: "Resumes", consequence: "What it missed while paused is not made up." },
  remove: { verb: "Removes", consequence: "It is gone for good; its deliveries and tasks stay." },
};

function lifecycleTool(kind: Kind, action: keyof typeof ACTIONS): Tool {
  const { noun } = kind;
  const { verb, consequence } = ACTIONS[action];
  const field = `${noun}_id`;
  return asked({
    name: `${action}_${noun}`,
    description: `${verb} one of your ${noun}s. ${consequence}`,
    hints: { ...ADDS, idempotentHint: true, destructiveHint: action === "remove" },
    schema: z.strictObject({ [field]: z.string().describe(`From list_${noun}s.`) }),
    async plan(values, context, author) {
      const id = String(values[field]);
      const { does, times } = await kind.describe(context, id, author, action === "resume");
      return {
        summary: [`${verb} the ${noun} ${exactly(id)}, described below.`, consequence, ...does],
        nextTimes: times,
        effect:
          action === "remove" ? kind.remove(id, author) : await kind.setPaused(context, id, action === "pause", author),
      };
    },
  });
}

export const LIFECYCLE_TOOLS: readonly Tool[] = [SUBSCRIPTIONS, SCHEDULES].flatMap((kind) =>
  (["pause", "resume", "remove"] as const).map((action) => lifecycleTool(kind, action)),
);
