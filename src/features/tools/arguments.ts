import { z } from "zod";
import type { Paging } from "../paging.js";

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

/** What a trigger's task is. It always goes to the calling agent's group, so nothing here names an agent. */
export const work = {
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
