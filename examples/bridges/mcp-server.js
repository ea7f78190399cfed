// An MCP server on standard input and output. It knows nothing of caproute.
import { setTimeout as sleep } from "node:timers/promises";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const pages = new Map([["otters", "Otters hold hands while they sleep."]]);
const inputSchema = z.object({ title: z.string() });
const saying = (text) => ({ content: [{ type: "text", text }] });

serveStdio(() => {
  const server = new McpServer({ name: "wiki", version: "1.0.0" });

  server.registerTool("findPage", { description: "Reads a page.", inputSchema }, async ({ title }, { mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken;
    for (const progress of progressToken === undefined ? [] : [1, 2]) {
      const params = { progressToken, progress, total: 2, message: `searching shelf ${progress}` };
      await mcpReq.notify({ method: "notifications/progress", params });
      await sleep(150);
    }
    return pages.has(title) ? saying(pages.get(title)) : { ...saying(`There is no page "${title}".`), isError: true };
  });

  server.registerTool("deletePage", { description: "Deletes a page.", inputSchema }, ({ title }) =>
    saying(pages.delete(title) ? "Deleted." : "There was none."),
  );

  return server;
});
