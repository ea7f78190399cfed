// The part of https://standardschema.dev that is used here. The standard asks to be copied, so it is no dependency.
import { pathStep } from "../../core/words.js";
import { FinalError } from "../work-errors.js";
import type { AgentTask, Handler } from "./handler.js";

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Result<Output> = { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** A schema of Zod, Valibot, ArkType or any other library that follows Standard Schema. */
export interface StandardSchema<Output = unknown> {
  readonly "~standard": {
    readonly version: 1;
    readonly validate: (value: unknown) => Result<Output> | Promise<Result<Output>>;
    /** Standard JSON Schema, which not every library has. */
    readonly jsonSchema?: { readonly input: (options: { readonly target: "draft-2020-12" }) => object };
  };
}

const MOST_ISSUES = 10;

/** Some libraries' schemas are functions. */
export function isStandardSchema(schema: unknown): schema is StandardSchema {
  return typeof (schema as Partial<StandardSchema> | undefined)?.["~standard"]?.validate === "function";
}

function issueText({ path = [], message }: Issue): string {
  const keys = Array.from(path, (step) => (typeof step === "object" ? step.key : step));
  return `input${keys.map((key) => pathStep(typeof key === "number" ? key : String(key))).join("")}: ${message}`;
}

/** The handler gets what the schema makes of the input. A bad input would be as bad on any attempt, so it is final. */
export function validating<Input>(schema: StandardSchema<Input>, handler: Handler<Input>): Handler {
  return async (task) => {
    const result = await schema["~standard"].validate(task.input);
    // A copy of the task would make its signal, which is only made when it is read.
    if (!result.issues) return handler(Object.assign(task, { input: result.value }) as AgentTask<Input>);
    const { issues } = result;
    const more = issues.length > MOST_ISSUES ? `; and ${issues.length - MOST_ISSUES} more` : "";
    throw new FinalError(`the input is not valid: ${issues.slice(0, MOST_ISSUES).map(issueText).join("; ")}${more}`);
  };
}
