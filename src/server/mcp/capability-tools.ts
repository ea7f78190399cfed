import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import type { ListToolsResult, Tool } from "@modelcontextprotocol/server";
import { MAX_PAGE_SIZE } from "../../api/paging.js";
import { AgentService, type CapabilityDetail } from "../../gen/caproute/v1/agent_pb.js";
import type { LocalCalls } from "../shared/local-calls.js";
import { patternFor, toolNameOf } from "./tool-names.js";

/** The capabilities that one caller may use, as tools. */
interface CapabilityTools {
  page(cursor: string): Promise<ListToolsResult>;
  /** The capability behind a tool. */
  find(name: string): Promise<string | undefined>;
}

function isObject(value: JsonValue | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Clients check these keys, and refuse the whole list if one tool's are not as MCP has them. */
function listedSchema({ $schema, properties, required, ...rest }: JsonObject = {}): Tool["inputSchema"] {
  const asObject = (schema: JsonValue): JsonObject => (isObject(schema) ? schema : schema === false ? { not: {} } : {});
  const entries = Object.entries(isObject(properties) ? properties : {});
  return {
    ...(typeof $schema === "string" && { $schema }),
    ...rest,
    type: "object",
    properties: Object.fromEntries(entries.map(([key, schema]) => [key, asObject(schema)])),
    ...(Array.isArray(required) && { required: required.filter((key) => typeof key === "string") }),
  };
}

/** `reserved` are the names of the server's own tools. */
export function capabilityTools(calls: LocalCalls, namespace: string, reserved: readonly string[]): CapabilityTools {
  // Pages are as long as can be, since some clients read only the first.
  const list = (pattern: string, pageToken: string) =>
    calls.unary(AgentService.method.listCapabilities, { namespace, pattern, pageToken, pageSize: MAX_PAGE_SIZE });
  const toolOf = (detail: CapabilityDetail): Tool => ({
    name: toolNameOf(detail, reserved),
    description: detail.description || `Runs ${detail.capability}.`,
    inputSchema: listedSchema(detail.inputSchema),
  });

  return {
    async page(cursor) {
      const { capabilities, nextPageToken } = await list("", cursor);
      return { tools: capabilities.map(toolOf), ...(nextPageToken && { nextCursor: nextPageToken }) };
    },
    async find(name) {
      const pattern = patternFor(name);
      if (pattern === undefined) return undefined;
      let cursor = "";
      do {
        const { capabilities, nextPageToken } = await list(pattern, cursor);
        const found = capabilities.find((detail) => toolNameOf(detail, reserved) === name);
        if (found) return found.capability;
        cursor = nextPageToken;
      } while (cursor !== "" && !calls.exchange.cancelled);
      return undefined;
    },
  };
}
