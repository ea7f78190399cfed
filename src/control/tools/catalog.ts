import type { Caller } from "../../api/caller.js";
import { CREATION_TOOLS } from "./creations.js";
import { DISCOVERY_TOOLS } from "./discovery.js";
import { LIFECYCLE_TOOLS } from "./lifecycle.js";
import { LISTING_TOOLS } from "./listings.js";
import { LIVE_TEST_TOOL } from "./live-test.js";
import { ROUTING_TOOLS } from "./routing.js";
import type { Tool } from "./tool.js";

const TOOLS: readonly Tool[] = [
  ...ROUTING_TOOLS,
  ...DISCOVERY_TOOLS,
  ...LISTING_TOOLS,
  LIVE_TEST_TOOL,
  ...CREATION_TOOLS,
  ...LIFECYCLE_TOOLS,
];

const AUDIENCES: Record<Tool["audience"], (caller: Caller) => boolean> = {
  routers: ({ role }) => role !== "VIEWER",
  builders: ({ role, builder }) => role === "AGENT" && builder === true,
};

/** The tools that a caller may see and call. */
export function toolsOf(caller: Caller): Tool[] {
  return TOOLS.filter(({ audience }) => AUDIENCES[audience](caller));
}
