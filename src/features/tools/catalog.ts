import type { Caller } from "../caller.js";
import { CHANGE_TOOLS } from "./changes.js";
import { DISCOVERY_TOOLS } from "./discovery.js";
import { LISTING_TOOLS } from "./listings.js";
import { ROUTING_TOOLS } from "./routing.js";
import type { Tool } from "./tool.js";

const TOOLS: readonly Tool[] = [...ROUTING_TOOLS, ...DISCOVERY_TOOLS, ...LISTING_TOOLS, ...CHANGE_TOOLS];

const AUDIENCES: Record<Tool["audience"], (caller: Caller) => boolean> = {
  routers: ({ role }) => role === "AGENT" || role === "ADMIN",
  builders: ({ role, builder }) => role === "AGENT" && builder === true,
};

/** The tools that a caller may see and call. */
export function toolsOf(caller: Caller): Tool[] {
  return TOOLS.filter(({ audience }) => AUDIENCES[audience](caller));
}
