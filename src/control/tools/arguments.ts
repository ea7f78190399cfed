import { z } from "zod";
import type { Paging } from "../../api/paging.js";
import { DispatchRequestSchema } from "../../gen/caproute/v1/task_pb.js";
import { ScheduleSchema, SubscriptionSchema } from "../../gen/caproute/v1/trigger_pb.js";
import { optionalFields, requiredFields } from "./fields.js";

/** Below the minute after which MCP clients commonly give up on a call. */
const MOST_WAIT_SECONDS = 50;

export const { input } = optionalFields(DispatchRequestSchema, { input: "The JSON object that the task is given." });

export const waitSeconds = z.number().min(0).max(MOST_WAIT_SECONDS).optional();

export const paging = {
  page_size: z.int().min(1).max(100).optional().describe("Unset means 20."),
  page_token: z
    .string()
    .optional()
    .describe("The next_page_token of the page before. Even an empty page can have one."),
};

export function pageOf(values: { page_size?: number | undefined; page_token?: string | undefined }): Paging {
  return { pageSize: values.page_size ?? 20, pageToken: values.page_token ?? "" };
}

/** What quotas and affinity go by, for a task and a trigger alike. */
export const PLACEMENT = {
  costs: 'What a task is expected to cost, by unit, such as {"tokens": 4000}. Quotas count it.',
  affinity_key: "Tasks with the same key, such as a conversation's id, go to the same instance while it can take them.",
};

const duration = (meaning: string): string => `${meaning} In seconds, such as "90s".`;

/**
 * What a trigger's task is, which a subscription says as a schedule does. It leaves out `agent`, `principal`, `executor`
 * and `workflow`: the task goes to the calling agent's group, and where that runs is an operator's to say.
 */
export const work = optionalFields(ScheduleSchema, {
  timeout: duration("How long one attempt may run. Unset means no limit, so a run that hangs never ends."),
  max_attempts: "How often a task is tried, up to 100. Unset means once.",
  initial_backoff: duration("The pause after the first error, which then doubles. Unset means 1s."),
  max_backoff: duration("The longest pause after an error. Unset means 300s."),
  ttl: duration("How long an attempt lives without a renewal. Unset means 60s."),
  max_wait: duration("How long a task may be queued before each attempt. Unset means 3600s."),
  wait_for_agent: "Queue a task after any refusal.",
  priority: "Higher leaves the queue first. At most your token's max_priority, else 0.",
  labels: "Kept with each task.",
  delegation_scope: "Patterns that limit what a task may delegate. An empty list forbids delegation.",
  preferred_agents: "Instances of your group to try first.",
  excluded_agents: "Instances of your group to leave out.",
  ...PLACEMENT,
  required_capabilities:
    'Capabilities of your own that handle the task, such as ["job:triage"]. Give these or workload_id.',
  workload_id: "A workload whose requirement the task has.",
  description: "What it is for. The person who approves it reads this.",
  paused: "Create it paused.",
});

export const matching = {
  ...requiredFields(SubscriptionSchema, {
    event_type: "An event's name from find_triggers, such as github.issues.opened.",
  }),
  ...optionalFields(SubscriptionSchema, {
    filter: 'JSON Pointers with * patterns, which must all match: {"/repository/full_name": "acme/*"}.',
    input_mapping:
      'The keys of the input: {"title": {"pointer": "/issue/title"}, "kind": {"literal": "bug"}}. Unset gives the whole payload under "event".',
  }),
};

export const { connection } = requiredFields(SubscriptionSchema, {
  connection: "The name of a READY connection, from list_connections.",
});
