import type { DescMethod, JsonObject } from "@bufbuild/protobuf";
import { z } from "zod";
import type { Context } from "../../api/context.js";
import type { Endpoint } from "../../api/endpoint.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Call } from "../../api/service.js";
import { invalid } from "../../core/rejection.js";
import { atAnyDepth } from "../../scheduling/tasks/payload.js";
import type { Plan } from "../approvals/plan.js";
import type { ApprovalReader } from "../approvals/waiting.js";
import type { Write } from "../triggers/shared/write.js";
import { jsonOf } from "./json.js";

/** What tools are built on. */
export interface ToolContext extends Context {
  readonly endpoints: readonly Endpoint[];
  readonly readApproval: ApprovalReader;
}

/** MCP's annotations. All are stated, because two of them default to true. */
interface Hints {
  readonly readOnlyHint: boolean;
  readonly destructiveHint: boolean;
  readonly idempotentHint: boolean;
  readonly openWorldHint: boolean;
}

export const READS: Hints = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
export const ADDS: Hints = { ...READS, readOnlyHint: false, idempotentHint: false };

interface Declaration<Schema> {
  readonly name: string;
  readonly description: string;
  /** Who may see and call it. Nobody else may. */
  readonly audience: "routers" | "builders";
  readonly hints: Hints;
  readonly schema: Schema;
}

type Run<Values> = (values: Values, context: ToolContext, call: Call) => Promise<JsonObject>;
type Planner<Values> = (values: Values, context: Context, author: Asker) => Promise<Plan>;

export type Tool = Declaration<z.ZodObject> &
  (
    | { readonly permission: "allow"; readonly run: Run<unknown> }
    | { readonly permission: "ask"; readonly plan: Planner<unknown> }
  );

function parse<Schema extends z.ZodObject>(schema: Schema, values: unknown): z.output<Schema> {
  const parsed = schema.safeParse(values);
  if (!parsed.success) throw invalid("arguments", `do not fit the tool's schema: ${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

/** A tool that runs at once. */
export function allowed<Schema extends z.ZodObject>(tool: Declaration<Schema> & { run: Run<z.output<Schema>> }): Tool {
  return { ...tool, permission: "allow", run: (values, ...rest) => tool.run(parse(tool.schema, values), ...rest) };
}

/** A builder tool that runs only once a person has approved the call. */
export function asked<Schema extends z.ZodObject>(
  tool: Omit<Declaration<Schema>, "audience"> & { plan: Planner<z.output<Schema>> },
): Tool {
  return {
    ...tool,
    description: `${tool.description} A person must approve it: the call returns a pending approval, which get_approval follows.`,
    audience: "builders",
    permission: "ask",
    // The depth of the arguments is checked when the tool is called. All else that a plan reads is stored already.
    plan: (values, context, author) =>
      tool.plan(parse(tool.schema, values), { ...context, limits: atAnyDepth(context.limits) }, author),
  };
}

/** The write behind an RPC, whose reply the agent gets as that RPC's response. */
export function effectOf({ output }: DescMethod, write: Write<object>, warnings: string[] = []): Plan["effect"] {
  return {
    async write(transaction) {
      const { reply, finish } = await write(transaction);
      return { reply: jsonOf(output, { ...reply, warnings }), finish };
    },
  };
}
