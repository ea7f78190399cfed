// The tools that the tests bridge. Run as a program, it serves them on standard input and output.
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { ProtocolError, Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const saying = (text) => ({ content: [{ type: "text", text }] });

export function createTools() {
  const state = { names: ["doIt", "second", "third"], endless: false, waiting: [], cancelled: 0 };

  async function doIt({ act, text = "", count = 0 }, { _meta, notify, signal }) {
    for (let progress = 1; progress <= count; progress++) {
      const params = { progressToken: _meta.progressToken, progress, total: count, message: "going" };
      await notify({ method: "notifications/progress", params });
    }
    if (act === "exit") process.exit(1);
    if (act === "flood") process.stdout.write("x".repeat(9_000_000));
    if (act === "throw") throw new ProtocolError(Number(text), "it cannot be");
    if (act === "error") return { ...saying(text), isError: true };
    if (act === "huge") return saying("x".repeat(Number(text)));
    if (act === "sleep") await new Promise((resolve) => setTimeout(resolve, 700));
    if (act === "wait" || act === "flood") {
      state.waiting.push(text);
      await once(signal, "abort");
      state.cancelled++;
    }
    if (act === "env") return saying(JSON.stringify(process.env));
    return { ...saying(`${text}\0`), structuredContent: { traceparent: _meta.traceparent ?? "" } };
  }

  function createServer() {
    const server = new Server({ name: "tools", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", ({ params }) => {
      const at = Number(params?.cursor ?? 0);
      const size = state.endless ? 500 : 2;
      const names = state.endless ? Array(size).fill("x") : state.names.slice(at, at + size);
      const tools = names.map((name) => ({ name, description: `Does ${name}`, inputSchema: { type: "object" } }));
      return { tools, nextCursor: state.endless || at + size < state.names.length ? String(at + size) : undefined };
    });
    server.setRequestHandler("tools/call", ({ params }, { mcpReq }) =>
      state.names.includes(params.name) ? doIt(params.arguments, mcpReq) : { ...saying("no such tool"), isError: true },
    );
    return server;
  }

  return { state, createServer };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log("a log line on the wrong stream");
  serveStdio(createTools().createServer);
}
