import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { type BridgeOptions, startBridge } from "../../src/cli/bridge/bridge.js";
import type { Listener, Outside } from "../../src/cli/bridge/outside.js";
import { createClient, type DispatchOptions } from "../../src/sdk/client.js";
import { freshNamespace } from "../support/clients.js";
import { startTestServer, type TestServer } from "../support/server.js";

export const TRACEPARENT = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
export const SECRET = "s3cret-of-the-bridge";
export const WITH_SECRET = { bearerEnv: "BRIDGE_TEST_SECRET" };
process.env.BRIDGE_TEST_SECRET = SECRET;

/** An HTTP server on loopback for one test, which can stop and come back on its port. */
export async function listening(handler: RequestListener) {
  const server = createServer(handler);
  const start = (port: number) => once(server.listen(port, "127.0.0.1"), "listening");
  const stop = () => void server.close().closeAllConnections();
  await start(0);
  onTestFinished(stop);
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, server, stop, restart: () => start(port) };
}

/** Shares one server in a file, and gives each test a namespace of it. */
export function useStage() {
  let server: TestServer;
  beforeAll(async () => {
    server = await startTestServer();
  });
  afterAll(() => server.close());

  return async function stage() {
    const { namespace } = await freshNamespace(server);
    const client = createClient({ url: server.url, namespace });
    const log: string[] = [];
    onTestFinished(() => client.close());

    async function bridge(open: (listener: Listener) => Outside, options: Partial<BridgeOptions> = {}) {
      const own = { group: "g", name: "b", capacity: 4, handleSignals: false, drainTimeoutMs: 0 };
      const agent = { url: server.url, namespace, ...own, log: (line: string) => void log.push(line) };
      const started = await startBridge(open, { probeIntervalMs: 100, ...options, agent });
      onTestFinished(() => started.stop());
      return started;
    }

    async function follow(taskId: string) {
      const updates = [];
      for await (const update of client.watchTask(taskId)) updates.push(update);
      const { task } = updates.at(-1) ?? {};
      const events = updates.flatMap(({ event }) => event ?? []);
      return { events, task, error: task?.error, output: task?.output };
    }

    return {
      client,
      log,
      bridge,
      follow,
      env: { CAPROUTE_SERVER: server.url, CAPROUTE_NAMESPACE: namespace },
      stored: async (agentName = "b") => (await client.agents.getAgent({ agentName })).agent,
      run: async (capability: string, input: object = {}, options: DispatchOptions = {}) =>
        follow((await client.dispatch(capability, input, options)).taskId),
    };
  };
}
