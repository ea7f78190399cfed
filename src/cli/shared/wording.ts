// The server's errors and warnings name a request's fields. Someone at the command line gave flags, so they get those.
import type { DescField } from "@bufbuild/protobuf";
import { ConnectError, type Interceptor, type StreamRequest, type UnaryRequest } from "@connectrpc/connect";
import type { Command } from "commander";
import { errorInfoOf } from "./failure.js";

/** For the fields whose flag is not their own name, its singular, or that without `_id` or `_name`. */
const FLAGS: Readonly<Record<string, readonly string[]>> = {
  allowed_principals: ["allow"],
  capabilities: ["add-capability", "capability"],
  clear_allowed_principals: ["admins-only"],
  current_agent: ["current"],
  delegation_scope: ["scope"],
  end_time: ["end", "until"],
  excluded_agents: ["exclude"],
  expire_time: ["expires-in"],
  input_mapping: ["map"],
  lease_id: ["id"],
  locked_agent: ["lock"],
  parent_lease_id: ["parent"],
  preferred_agents: ["prefer"],
  query: ["search"],
  sample_payload: ["sample"],
  secret_overlap: ["overlap"],
  start_time: ["start", "since"],
  version: ["agent-version"],
};
const ARGUMENTS: Readonly<Record<string, string>> = { required_capabilities: "requirement" };
/** The other fields of a request made from files are keys that those files have. */
const BESIDE_FILES = new Set(["force", "prune"]);

const QUOTED = /"(?:[^"\\]|\\.)*"/.source;
const STEP = new RegExp(`\\.?\\w+|\\[(?:\\d+|${QUOTED})\\]`, "g");
/** Quoted text is the user's own, and is matched only to be passed over. */
const PATH = new RegExp(`${QUOTED}|(?<=^| )[a-z][a-z_]*(?:\\.\\w+|\\[(?:\\d+|${QUOTED})\\])*(?=[,;:]?(?: |$))`, "g");

const nameIn = (step: string): string => step.replace(/^\./, "");

function flagFor(field: string, { options }: Command) {
  const names = [field, field.replace(/(s|_id|_name)$/, "")].map((name) => name.replaceAll("_", "-"));
  if (Object.hasOwn(FLAGS, field)) names.push(...(FLAGS[field] ?? []));
  return options.find(({ long = "" }) => names.includes(long.slice(2)));
}

/** `tiers[1].targets[0].weight` is "--tier #2 targets weight". A field that has no flag is put in plain words. */
function wordsFor(steps: readonly string[], command: Command): string {
  const flagged = steps.findIndex((step) => flagFor(nameIn(step), command));
  const at = flagged < 0 ? steps.findLastIndex((step) => !step.startsWith("[")) : flagged;
  const [field = "", ...rest] = steps.slice(at).map((step, index) => (index === 0 ? nameIn(step) : step));
  const flag = flagFor(field, command);
  if (flag?.flags.endsWith("<json>") && rest.length > 0) return `${flag.long} at ${rest.join("")}`;
  const plain = (name: string): string =>
    (Object.hasOwn(ARGUMENTS, name) && ARGUMENTS[name]) || name.replaceAll("_", " ");
  const within = rest
    .filter((step) => step !== "[0]")
    .map((step) => {
      if (!step.startsWith("[")) return step === ".capabilities" ? "pattern" : nameIn(step);
      return step.startsWith('["') ? step.slice(1, -1) : `#${Number(step.slice(1, -1)) + 1}`;
    });
  return [flag?.long ?? plain(field), ...within].join(" ");
}

/** `subject` is the field that an error is about, with which its text may begin. */
function reworded(text: string, command: Command, fields: ReadonlySet<string>, subject = ""): string {
  return text.replace(PATH, (path: string, offset: number) => {
    const steps = path.startsWith('"') ? [] : (path.match(STEP) ?? []);
    const before = text.slice(0, offset);
    // What follows "one of" is values, of which some are spelt like a field.
    if (!fields.has(steps[0] ?? "") || path === "namespace" || before.includes(" one of ")) return path;
    const isSubject = offset === 0 && subject !== "" && path.startsWith(subject);
    const isField = /[_.[]/.test(path) && steps.every((step) => step.startsWith("[") || fields.has(nameIn(step)));
    // A single word, such as force, is a field only where the text asks for that switch.
    const isSwitch = /\b(set|with|needs) $/.test(before) && flagFor(path, command)?.isBoolean();
    return isSubject || isField || isSwitch ? wordsFor(steps, command) : path;
  });
}

/** A refusal of access names a header or an RPC, and the command line shows neither. */
function withoutProtocol(text: string, { method }: UnaryRequest | StreamRequest): string {
  return text
    .replace("send Authorization: Bearer TOKEN", 'set CAPROUTE_TOKEN, or sign in with "caproute login"')
    .replace(`may not call ${method.name};`, "may not do this;");
}

/** The name of every field in the contract. It is loaded only when there is something to reword. */
export async function contractFields(): Promise<Set<string>> {
  const { SERVICES } = await import("../../sdk/contract.js");
  const fields: DescField[] = Object.values(SERVICES).flatMap(({ file }) =>
    file.messages.flatMap(({ fields }) => fields),
  );
  return new Set(fields.map(({ name }) => name));
}

async function fieldsFor({ method, message }: UnaryRequest | StreamRequest): Promise<ReadonlySet<string>> {
  return method.name === "ApplyFleet" || ("fleet" in message && message.fleet) ? BESIDE_FILES : contractFields();
}

/** Rewords every error of the command's calls, and every warning in their answers unless those are printed as JSON. */
export function inFlagsOf(command: Command): Interceptor {
  return (next) => async (request) => {
    async function fail(error: unknown): Promise<never> {
      const info = errorInfoOf(error);
      if (!info || !(error instanceof ConnectError)) throw error;
      const text = withoutProtocol(error.rawMessage, request);
      const rawMessage = reworded(text, command, await fieldsFor(request), info.metadata.field);
      throw Object.assign(error, { rawMessage });
    }
    async function* checked<Message>(messages: AsyncIterable<Message>): AsyncIterable<Message> {
      try {
        yield* messages;
      } catch (error) {
        await fail(error);
      }
    }
    const response = await next(request).catch(fail);
    if (response.stream) return { ...response, message: checked(response.message) };
    const answer = response.message as { warnings?: string[] };
    if (answer.warnings?.length && !command.optsWithGlobals().json) {
      const fields = await fieldsFor(request);
      answer.warnings = answer.warnings.map((warning) => reworded(warning, command, fields));
    }
    return response;
  };
}
