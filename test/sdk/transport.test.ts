import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import { createServer as createHttp2Server } from "node:http2";
import type { AddressInfo } from "node:net";
import {
  Code,
  ConnectError,
  type ConnectRouter,
  createClient as clientOf,
  type HandlerContext,
} from "@connectrpc/connect";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import { describe, expect, onTestFinished, test } from "vitest";
import { createClient, RoutingService, TaskService } from "../../src/sdk/client.js";
import { settingsOf } from "../../src/sdk/options.js";
import { replicaTransport } from "../../src/sdk/replicas.js";

const streamed = { ...RoutingService.method.release, methodKind: "server_streaming" as const };
const StreamingService = { ...RoutingService, methods: [streamed], method: { release: streamed } };

describe.each(["connect", "grpc"] as const)("over %s", (protocol) => {
  async function serve(routes: (router: ConnectRouter) => void): Promise<string> {
    const adapter = connectNodeAdapter({ routes });
    const server = protocol === "grpc" ? createHttp2Server(adapter) : createServer(adapter);
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  test("retries keep the request id and the headers, and ask only for the wait that is left", async () => {
    const seen: { id: string; seconds?: bigint; headers: IncomingHttpHeaders }[] = [];
    const url = await serve((router) =>
      router.rpc(RoutingService.method.lease, ({ requestId, maxWait }, { requestHeader }) => {
        seen.push({ id: requestId, seconds: maxWait?.seconds, headers: Object.fromEntries(requestHeader) });
        if (seen.length < 3) throw new ConnectError("not now", Code.Unavailable);
        return {};
      }),
    );
    const client = createClient({ url, protocol, token: "secret", headers: { "x-a": "1" } });
    onTestFinished(client.close);
    await client.lease("job:a", { maxWaitMs: 60_000, headers: { "x-b": "2" } });
    expect(new Set(seen.map(({ id }) => id))).toEqual(new Set([expect.stringMatching(/^.{36}$/)]));
    expect(seen[2]?.seconds).toBeLessThan(60n);
    expect(seen[2]?.headers).toMatchObject({ authorization: "Bearer secret", "x-a": "1", "x-b": "2" });
  });

  test("a call, a batch and a stream each name their namespace in a header", async () => {
    const seen: unknown[] = [];
    const url = await serve((router) => {
      const note = ({ requestHeader }: HandlerContext) => seen.push(requestHeader.get("caproute-namespace"));
      router.service(RoutingService, {
        release(_, context) {
          note(context);
          return {};
        },
        batchRelease({ requests }, context) {
          note(context);
          return { results: requests.map(() => ({ result: { case: "response" as const, value: {} } })) };
        },
      });
      router.rpc(TaskService.method.watchAssignments, async function* (_, context) {
        note(context);
        yield {};
      });
    });
    const client = createClient({ url, protocol, namespace: "Team-A" });
    onTestFinished(client.close);
    await client.release("a");
    await Promise.all([client.release("a"), client.release("b")]);
    await client.release("a", { namespace: "team-b", headers: { "x-a": "1" } });
    for await (const _ of client.tasks.watchAssignments({ namespace: "team-c" }));
    expect(seen).toEqual(["team-a", "team-a", "team-b", "team-c"]);
  });

  test("a lone call is sent plainly, and concurrent ones in batches of at most 1,000 and 4 MiB", async () => {
    const sizes: (number | "alone")[] = [];
    const url = await serve((router) =>
      router.service(RoutingService, {
        release() {
          sizes.push("alone");
          return {};
        },
        batchRelease({ requests }) {
          sizes.push(requests.length);
          return { results: requests.map(() => ({ result: { case: "response" as const, value: {} } })) };
        },
      }),
    );
    const client = createClient({ url, protocol });
    onTestFinished(client.close);
    async function sizesFor(count: number, leaseId: string): Promise<typeof sizes> {
      await Promise.all(Array.from({ length: count }, () => client.release(leaseId)));
      return sizes.splice(0).sort();
    }
    expect(await sizesFor(1, "a")).toEqual(["alone"]);
    expect(await sizesFor(1_002, "a")).toEqual([1_000, 2]);
    expect(await sizesFor(5, "€".repeat(400_000))).toEqual([2, 3]);
  });

  test("a stream gives a slow reader every message before its error", async () => {
    const url = await serve((router) =>
      router.rpc(streamed, async function* () {
        for (const selectedAgent of ["a", "b", "c"]) yield { selectedAgent };
        throw new ConnectError("no more", Code.NotFound);
      }),
    );
    const closer = new AbortController();
    onTestFinished(() => closer.abort());
    const client = clientOf(StreamingService, replicaTransport(settingsOf({ url, protocol }), closer.signal));
    const names: string[] = [];
    const read = async (): Promise<void> => {
      for await (const { selectedAgent } of client.release({})) {
        names.push(selectedAgent);
        await new Promise(setImmediate);
      }
    };
    await expect(read()).rejects.toMatchObject({ name: "CaprouteError", code: Code.NotFound });
    expect(names).toEqual(["a", "b", "c"]);
  });
});
