// A tool's name follows from its capability alone, so it never changes or passes to another when agents come and go.
import { hash } from "node:crypto";
import { FLOWS } from "../../core/capability/normalise.js";
import type { CapabilityDetail } from "../../gen/caproute/v1/agent_pb.js";

/** What models' APIs take, which is narrower than what MCP does. */
const LEGAL = /^[\w-]{1,64}$/;
const DIGEST_LENGTH = 12;
const DIGEST = /--[\da-f]{12}$/i;
const LONGEST_STEM = 64 - "--".length - DIGEST_LENGTH;

/** `tool:` is left out, since they are all tools here. */
function capabilityOf(plainName: string): string {
  const parts = plainName.toLowerCase().split("__");
  const hasFlow = parts.length > 1 && FLOWS.some((flow) => flow !== "tool" && flow === parts[0]);
  return `${hasFlow ? parts.shift() : "tool"}:${parts.join("/")}`;
}

function spelled({ capability, originalName }: Pick<CapabilityDetail, "capability" | "originalName">): string {
  const fits = /^[ -~]+$/.test(originalName) && capability.endsWith(originalName.toLowerCase());
  return fits ? capability.slice(0, -originalName.length) + originalName : capability;
}

/**
 * `tool:github/getissue` is `github__getIssue`, and `skill:plan` is `skill__plan`. A name that would be illegal, among
 * the `reserved` or another capability's ends in a digest of the capability.
 */
export function toolNameOf(
  detail: Pick<CapabilityDetail, "capability" | "originalName">,
  reserved: readonly string[],
): string {
  const name = spelled(detail)
    .replace(/^tool:/, "")
    .replace(/[:/]/g, "__");
  const isOwn =
    capabilityOf(name) === detail.capability && !DIGEST.test(name) && !reserved.includes(name.toLowerCase());
  if (isOwn && LEGAL.test(name)) return name;
  const stem = name.replace(/[^\w-]+/g, "_").slice(0, LONGEST_STEM);
  return `${stem}--${hash("sha256", detail.capability).slice(0, DIGEST_LENGTH)}`;
}

/** A pattern that matches the capability of a tool of this name, if there can be one. */
export function patternFor(name: string): string | undefined {
  if (!LEGAL.test(name)) return undefined;
  return DIGEST.test(name) ? `_${name.replace(DIGEST, "")}_`.toLowerCase().replace(/_+/g, "*") : capabilityOf(name);
}
