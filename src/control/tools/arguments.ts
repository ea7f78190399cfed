import { z } from "zod";
import type { Paging } from "../../api/paging.js";

/** Below the minute after which MCP clients commonly give up on a call. */
const MOST_WAIT_SECONDS = 50;

export const capabilities = z.array(z.string()).min(1);
export const input = z.record(z.string(), z.unknown()).optional().describe("The JSON object that the task is given.");

export const waitSeconds = z.number().min(0).max(MOST_WAIT_SECONDS).optional();

export const paging = {
  page_size: z.int().min(1).max(100).optional().describe("Unset means 20."),
  page_token: z.string().optional().describe("The next_page_token of the page before."),
};

export function pageOf(values: { page_size?: number | undefined; page_token?: string | undefined }): Paging {
  return { pageSize: values.page_size ?? 20, pageToken: values.page_token ?? "" };
}

const duration = (meaning: string) => z.string().optional().describe(`${meaning} In seconds, such as "90s".`);
const instances = (meaning: string) => z.array(z.string()).optional().describe(`Instances of your group ${meaning}.`);

/** The terms of a Dispatch, less `executor` and `workflow`: where an agent's work runs is an operator's to say. */
const terms = {
  timeout: duration("How long one attempt may run. Unset means no limit, so a run that hangs never ends."),
  max_attempts: z.int().optional().describe("How often a task is tried, up to 100. Unset means once."),
  initial_backoff: duration("The pause after the first error, which then doubles. Unset means 1s."),
  max_backoff: duration("The longest pause after an error. Unset means 300s."),
  ttl: duration("How long an attempt lives without a renewal. Unset means 60s."),
  max_wait: duration("How long a task may be queued before each attempt. Unset means 3600s."),
  wait_for_agent: z.boolean().optional().describe("Queue a task after any refusal."),
  priority: z.int().optional().describe("Higher leaves the queue first. At most your token's max_priority, else 0."),
  labels: z.record(z.string(), z.string()).optional().describe("Kept with each task."),
  delegation_scope: z
    .strictObject({ capabilities: z.array(z.string()) })
    .optional()
    .describe("Patterns that limit what a task may delegate. An empty list forbids delegation."),
  preferred_agents: instances("to try first"),
  excluded_agents: instances("to leave out"),
};

/** What a trigger's task is. It always goes to the calling agent's group, so nothing here pins it. */
export const work = {
  ...terms,
  required_capabilities: capabilities
    .optional()
    .describe('Capabilities of your own that handle the task, such as ["job:triage"]. Give these or workload_id.'),
  workload_id: z.string().optional().describe("A workload whose requirement the task has."),
  description: z.string().optional().describe("What it is for. The person who approves it reads this."),
  paused: z.boolean().optional().describe("Create it paused."),
};

export const matching = {
  event_type: z.string().describe("An event's name from find_triggers, such as github.issues.opened."),
  filter: z
    .record(z.string(), z.string())
    .optional()
    .describe('JSON Pointers with * patterns, which must all match: {"/repository/full_name": "acme/*"}.'),
  input_mapping: z
    .record(z.string(), z.union([z.strictObject({ pointer: z.string() }), z.strictObject({ literal: z.unknown() })]))
    .optional()
    .describe(
      'The keys of the input: {"title": {"pointer": "/issue/title"}, "kind": {"literal": "bug"}}. Unset gives the whole payload under "event".',
    ),
};

export const connection = z.string().describe("The name of a READY connection, from list_connections.");
