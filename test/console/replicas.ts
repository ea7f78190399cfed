import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream";
import { onTestFinished } from "vitest";
import { startTestServer, type TestServer, type TestServerOptions } from "../support/server.js";

export interface Replicas {
  /** The one address before both. Pass the whole as a visit's `server`. */
  readonly url: string;
  readonly replicas: readonly TestServer[];
  /** The replicas that serve a Watch now, once for each stream. */
  watched(): TestServer[];
  /** Drops the replica's connections without a word, as its death would, and sends it no more. */
  kill(replica: TestServer): Promise<void>;
}

/** Two replicas on PostgreSQL, which take calls in turn, until the test ends. */
export async function startReplicas(options: TestServerOptions = {}): Promise<Replicas> {
  const first = await startTestServer({ ...options, database: "postgres" });
  const replicas = [first, await startTestServer({ ...options, databaseUrl: first.databaseUrl })];
  let live = replicas;
  let turn = 0;
  const calls = new Set<{ replica: TestServer; path: string; drop(): void }>();
  const proxy = createServer((incoming, outgoing) => {
    const { method, headers, url: path = "/" } = incoming;
    const replica = live[turn++ % live.length];
    if (!replica) return void outgoing.destroy();
    const call = { replica, path, drop: () => void outgoing.destroy() };
    const onward = request(replica.url, { method, headers, path, agent: false }, (answer) => {
      outgoing.writeHead(answer.statusCode ?? 502, answer.headers);
      pipeline(answer, outgoing, () => {});
    });
    calls.add(call);
    incoming.pipe(onward).on("error", call.drop);
    outgoing.on("close", () => {
      calls.delete(call);
      onward.destroy();
    });
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    proxy.close().closeAllConnections();
    await Promise.all(live.map((replica) => replica.close()));
  });
  return {
    url: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    replicas,
    watched: () => [...calls].filter(({ path }) => path.endsWith("/Watch")).map(({ replica }) => replica),
    async kill(replica) {
      live = live.filter((it) => it !== replica);
      for (const call of calls) if (call.replica === replica) call.drop();
      await replica.close();
    },
  };
}
