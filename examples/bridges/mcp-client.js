// A stock MCP client. It lists a server's tools, or calls one and prints its progress.
// [TOKEN=…] node mcp-client.js URL [TOOL [JSON]]
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [url, name, json = "{}"] = process.argv.slice(2);
const headers = process.env.TOKEN ? { authorization: `Bearer ${process.env.TOKEN}` } : {};
const client = new Client({ name: "example", version: "1.0.0" });
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));

try {
  if (name === undefined) for (const tool of (await client.listTools()).tools) console.log(tool.name);
  else {
    const onprogress = ({ message }) => message && console.log(`[${message.trim()}]`);
    const { content, isError } = await client.callTool({ name, arguments: JSON.parse(json) }, { onprogress });
    for (const part of content) console.log(part.text ?? part);
    if (isError) process.exitCode = 1;
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
await client.close();
