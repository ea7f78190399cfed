import { describe, expect, onTestFinished, test } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { inOrderFor } from "../../src/sdk/affinity.js";
import { createClient } from "../../src/sdk/client.js";
import { ADMIN_TOKEN, WITH_TOKENS } from "../authority/tokens-support.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer, type TestServerOptions } from "../support/server.js";

async function start(options?: TestServerOptions): Promise<TestServer> {
  const server = await startTestServer(options);
  onTestFinished(() => server.close());
  return server;
}

const NAMES = Array.from({ length: 3_000 }, (_, n) => `team-${n}`);
const homeOf = (name: string, count: number) => inOrderFor(name, [...Array(count).keys()])[0];

test("the hash is that of earlier releases, and the default namespace keeps the list's order", () => {
  expect(NAMES.slice(0, 12).map((name) => homeOf(name, 3))).toEqual([2, 2, 0, 2, 0, 2, 0, 1, 2, 2, 1, 2]);
  expect(inOrderFor("default", [0, 1, 2, 3])).toEqual([0, 1, 2, 3]);
});

test("a replica added at the end takes its share, and no other namespace moves", () => {
  const moved = NAMES.filter((name) => homeOf(name, 3) !== homeOf(name, 2));
  expect(new Set(moved.map((name) => homeOf(name, 3)))).toEqual(new Set([2]));
  expect(moved.length / NAMES.length).toBeCloseTo(1 / 3, 1);
});

describe.each(["connect", "grpc"] as const)("over %s", (protocol) => {
  const urlOf = ({ url, grpcPort }: TestServer): string => (protocol === "grpc" ? `http://127.0.0.1:${grpcPort}` : url);

  test.runIf(requiresPostgres())(
    "each namespace keeps to its replica, and moves only when that one fails",
    async () => {
      // The servers share no database, so that an agent's name tells which one answered.
      const servers = [await start(), await start(), await start()];
      const names = NAMES.slice(0, 8);
      for (const [place, server] of servers.entries())
        for (const namespace of names)
          await fleetOf(await freshNamespace(server, { namespace })).put(`${place}`, ["*"]);
      const client = createClient({ url: servers.map(urlOf), protocol });
      onTestFinished(client.close);
      const answering = (spell = (name: string) => name) =>
        Promise.all(
          names.map(async (name) =>
            Number((await client.agents.listAgents({ namespace: spell(name) })).agents[0]?.name),
          ),
        );

      const homes = names.map((name) => homeOf(name, 3));
      expect(new Set(homes).size).toBe(3);
      expect(await answering()).toEqual(homes);
      expect(await answering((name) => name.toUpperCase())).toEqual(homes);
      for (const [at, namespace] of names.entries()) {
        expect((await client.lease("job:a", { namespace })).selectedAgent).toBe(`${homes[at]}`);
        for await (const { event } of client.tasks.watchAssignments({ namespace, agentName: `${homes[at]}` })) {
          expect(event.case).toBe("open");
          break;
        }
      }

      await servers[1]?.close();
      expect(await answering()).toEqual(names.map((name) => inOrderFor(name, [0, 1, 2]).find((place) => place !== 1)));
    },
  );

  test("the header neither chooses a namespace nor opens one", async () => {
    const server = await start(WITH_TOKENS);
    const own = await freshNamespace(server, { token: ADMIN_TOKEN });
    const other = await freshNamespace(server, { token: ADMIN_TOKEN });
    await fleetOf(other).put("elsewhere", ["*"]);
    const { token } = await own.tokens.createToken({ role: Role.VIEWER, principal: "user:1" });
    const headers = { "caproute-namespace": other.namespace };
    const client = createClient({ url: urlOf(server), protocol, token, headers });
    onTestFinished(client.close);
    expect((await client.agents.listAgents({})).agents).toEqual([]);
    await expect(client.agents.listAgents({ namespace: other.namespace })).rejects.toMatchObject({
      reason: "NAMESPACE_NOT_ALLOWED",
    });
  });
});
