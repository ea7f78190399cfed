import { Agent } from "node:http";
import { Agent as TlsAgent } from "node:https";
import { createConnectTransport } from "@connectrpc/connect-node";
import { KEEPALIVE_MS, type Link } from "./link.js";
import { READ_OPTIONS } from "./read-options.js";

export function openLink(url: URL, ca: string | Buffer | undefined): Link {
  const options = { keepAlive: true, keepAliveMsecs: KEEPALIVE_MS, noDelay: true };
  const agent = url.protocol === "https:" ? new TlsAgent({ ...options, ca }) : new Agent(options);
  return {
    ...createConnectTransport({
      baseUrl: url.origin + url.pathname,
      httpVersion: "1.1",
      acceptCompression: [],
      binaryOptions: READ_OPTIONS,
      nodeOptions: { agent },
    }),
    reconnect() {
      for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
    },
    close: () => agent.destroy(),
  };
}
