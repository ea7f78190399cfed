import type { JsonObject } from "@bufbuild/protobuf";
import { canonical } from "../../core/capability/normalise.js";
import { AgentService, type CapabilityDetail } from "../../gen/caproute/v1/agent_pb.js";
import type { LocalCalls } from "../shared/local-calls.js";
import { skillIdOf, takesMessages } from "./skills.js";

export const PROTOCOL_VERSION = "1.0";

/** A card has no pages, so it stops at these. A page of capabilities holds about a megabyte, with their schemas. */
const MOST_PAGES = 8;
const MOST_CARD_BYTES = 2 ** 21;
const PAGE_SIZE = 1_000;

const [TEXT, DATA] = ["text/plain", "application/json"];
const PURPOSE = 'Routes each message to an agent that has its skill. Name the skill in its metadata, as "skill".';
const BEARER = { httpAuthSecurityScheme: { scheme: "Bearer", description: "A caproute token" } };

/** Where a card sends its reader. */
export interface Entrance {
  readonly url: string;
  readonly needsToken: boolean;
  /** The URLs of the issuers whose JWTs it may bring in place of a caproute token. */
  readonly issuers: readonly string[];
}

/** Any one of the schemes is enough. */
function securityOf(issuers: readonly string[]): JsonObject {
  const securitySchemes: JsonObject = { bearer: BEARER };
  for (const [index, url] of issuers.entries()) {
    const openIdConnectUrl = `${url.replace(/\/$/, "")}/.well-known/openid-configuration`;
    securitySchemes[index === 0 ? "oidc" : `oidc${index + 1}`] = { openIdConnectSecurityScheme: { openIdConnectUrl } };
  }
  const securityRequirements = Object.keys(securitySchemes).map((name) => ({ schemes: { [name]: { list: [] } } }));
  return { securitySchemes, securityRequirements };
}

function skillOf(detail: CapabilityDetail): JsonObject & { id: string } {
  const { capability, description, originalName, inputSchema } = detail;
  const id = skillIdOf(detail);
  return {
    id,
    name: originalName || id,
    description: description || capability,
    tags: [capability],
    ...(inputSchema && !takesMessages(detail) && { inputModes: [DATA] }),
  };
}

/** Without skills, it tells nothing of the namespace, not even that it exists. */
export function publicCard({ url, needsToken, issuers }: Entrance, tenant: string): JsonObject {
  return {
    name: "caproute",
    description: PURPOSE,
    version: "1",
    supportedInterfaces: [
      { url, protocolBinding: "JSONRPC", protocolVersion: PROTOCOL_VERSION, ...(tenant && { tenant }) },
    ],
    capabilities: { streaming: true, pushNotifications: false, extendedAgentCard: needsToken },
    ...(needsToken && securityOf(issuers)),
    defaultInputModes: [TEXT, DATA],
    defaultOutputModes: [TEXT, DATA],
    skills: [],
  };
}

export async function callersCard(entrance: Entrance, namespace: string, calls: LocalCalls): Promise<JsonObject> {
  const skills = new Map<string, JsonObject>();
  let [bytes, total, pageToken] = [0, 0, ""];
  for (let pages = 0; pages < MOST_PAGES && bytes <= MOST_CARD_BYTES; pages++) {
    const page = await calls.unary(AgentService.method.listCapabilities, { namespace, pageSize: PAGE_SIZE, pageToken });
    for (const detail of page.capabilities) {
      const skill = skillOf(detail);
      bytes += Buffer.byteLength(JSON.stringify(skill));
      // `x` and `skill:x` have one id, in any case of letters, which stands for the latter.
      const key = canonical(skill.id);
      const isShadowed = skills.has(key) && skill.id === detail.capability;
      if (bytes <= MOST_CARD_BYTES && !isShadowed) skills.set(key, skill);
    }
    [total, pageToken] = [page.totalSize, page.nextPageToken];
    if (pageToken === "") break;
  }
  const cut = skills.size < total ? ` This card lists ${skills.size} of ${total} skills.` : "";
  return { ...publicCard(entrance, namespace), description: PURPOSE + cut, skills: [...skills.values()] };
}
