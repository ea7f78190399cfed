// A skill is a described capability that the caller may use.
import type { JsonObject } from "@bufbuild/protobuf";
import { canonical, normaliseRequirement } from "../../core/capability/normalise.js";
import { invalid } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { AgentService, type CapabilityDetail } from "../../gen/caproute/v1/agent_pb.js";
import type { LocalCalls } from "../shared/local-calls.js";

const { listCapabilities } = AgentService.method;

const PREFIX = "skill:";
const NAMED_IN_ERROR = 10;

/** What a message asks for. `detail` describes the first requirement, if any agent that the caller may use does. */
export interface Target {
  readonly requirements: string[];
  readonly detail: CapabilityDetail | undefined;
}

/** A bridged agent's skill keeps the id that it had. Any other id is the capability itself. */
export function skillIdOf({ capability, originalName }: CapabilityDetail): string {
  const name = capability.slice(PREFIX.length);
  if (!capability.startsWith(PREFIX) || name === "" || name.includes(":")) return capability;
  return canonical(originalName) === name ? originalName : name;
}

/** Whether its schema is a bridge's, which takes a whole message and the conversation's id. */
export function takesMessages(detail: CapabilityDetail | undefined): boolean {
  const { text, message } = (detail?.inputSchema?.properties ?? {}) as Record<string, JsonObject | undefined>;
  return detail?.capability.startsWith(PREFIX) === true && text?.type === "string" && message?.type === "object";
}

export async function targetOf(calls: LocalCalls, namespace: string, requirements: string[]): Promise<Target> {
  const pattern = normaliseRequirement(requirements[0] ?? "", "metadata.requiredCapabilities[0]");
  const [detail] = (await calls.unary(listCapabilities, { namespace, pattern })).capabilities;
  return { requirements, detail };
}

/** A skill that nobody describes is still asked for, since an agent can have it by a pattern. */
export async function namedSkill(calls: LocalCalls, namespace: string, id: string): Promise<Target> {
  const name = normaliseRequirement(id, "metadata.skill");
  if (name.includes(":")) return targetOf(calls, namespace, [name]);
  const skill = await targetOf(calls, namespace, [normaliseRequirement(PREFIX + name, "metadata.skill")]);
  if (skill.detail) return skill;
  const bare = await targetOf(calls, namespace, [name]);
  return bare.detail ? bare : skill;
}

export async function onlySkill(calls: LocalCalls, namespace: string): Promise<Target> {
  const { capabilities, totalSize } = await calls.unary(listCapabilities, { namespace, pageSize: NAMED_IN_ERROR });
  const [detail] = capabilities;
  if (detail && totalSize === 1) return { requirements: [detail.capability], detail };
  const ids = capabilities.map((each) => quote(skillIdOf(each))).join(", ");
  throw invalid(
    "metadata.skill",
    detail
      ? `is missing, and there are ${totalSize} skills; give one, such as ${ids}`
      : "is missing, and no agent that this caller may use describes a skill; give it, or metadata.requiredCapabilities",
  );
}
