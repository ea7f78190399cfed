import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createAgent } from "../../src/sdk/agent/agent.js";
import { type CaprouteClient, createClient, Outcome, TaskState } from "../../src/sdk/client.js";
import { type Child, startChild } from "../support/child.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { freePort } from "../support/ports.js";
import { createDatabase } from "../support/postgres.js";
import { ROOT, type ServerProcess, startServerProcess } from "../support/process.js";
import { findProgram } from "../support/programs.js";
import { requiresPostgres, requiresThat } from "../support/requires.js";
import { eventually, untilWaiting } from "../support/waits.js";

const program = findProgram("haproxy", ["/usr/sbin"]);
const PROTOCOLS = ["connect", "grpc"] as const;
type Protocol = (typeof PROTOCOLS)[number];
/** Fixed names, so that they hash alike in every run. */
const NAMESPACES = Array.from({ length: 12 }, (_, n) => `team-${n}`);
/** More than the streams that HAProxy allows a connection by default. */
const WAITS = 120;

describe.runIf(requiresPostgres() && requiresThat(program !== undefined, "haproxy"))("examples/haproxy.cfg", () => {
  let first: ServerProcess;
  let second: ServerProcess;
  let proxy: Child;
  const addresses = { connect: "", grpc: "" };

  const through = (protocol: Protocol, namespace: string) => ({
    url: `http://${addresses[protocol]}`,
    protocol,
    namespace,
  });

  function clientOf(protocol: Protocol, namespace: string): CaprouteClient {
    const client = createClient(through(protocol, namespace));
    onTestFinished(() => client.close());
    return client;
  }

  /** The replicas that answer a few calls of a namespace, each on a new connection, over both ports. */
  async function replicasOf(namespace: string): Promise<string> {
    const names = new Set<string | null>();
    for (const protocol of [...PROTOCOLS, ...PROTOCOLS]) {
      const onHeader = (headers: Headers): void => void names.add(headers.get("Caproute-Replica"));
      await clientOf(protocol, namespace).admin.getNamespace({}, { onHeader });
    }
    return [...names].join();
  }

  beforeAll(async () => {
    const databaseUrl = await createDatabase();
    first = await startServerProcess({ databaseUrl });
    second = await startServerProcess({ databaseUrl });
    for (const namespace of NAMESPACES) await freshNamespace(first, { namespace });
    for (const protocol of PROTOCOLS) addresses[protocol] = `127.0.0.1:${await freePort()}`;
    const env = {
      LISTEN_HTTP: addresses.connect,
      LISTEN_GRPC: addresses.grpc,
      REPLICA_1_HTTP: `127.0.0.1:${first.httpPort}`,
      REPLICA_1_GRPC: `127.0.0.1:${first.grpcPort}`,
      REPLICA_2_HTTP: `127.0.0.1:${second.httpPort}`,
      REPLICA_2_GRPC: `127.0.0.1:${second.grpcPort}`,
    };
    proxy = startChild(program as string, ["-db", "-f", join(ROOT, "examples/haproxy.cfg")], { env });
    await eventually(async () =>
      expect((await fetch(`http://${addresses.connect}/readyz`)).status, proxy.stderr()).toBe(200),
    );
  });
  afterAll(() => Promise.all([proxy, first, second].map((child) => child?.kill())));

  test("each namespace stays on one replica, over both ports, and namespaces spread", async () => {
    expect(proxy.stderr()).toBe("");
    expect(new Set(await Promise.all(NAMESPACES.map(replicasOf)))).toEqual(new Set(["replica-1", "replica-2"]));
  });

  test.each(PROTOCOLS)(
    "many waits over %s hold up no other call, and leave the queue with their caller",
    async (protocol) => {
      const fleet = fleetOf(await freshNamespace(first));
      await fleet.admin.applyFleet({ agents: [{ name: "a", capabilities: ["job:a"], capacity: 1 }] });
      const { routing } = clientOf(protocol, fleet.namespace);
      const request = { requiredCapabilities: ["job:a"], maxWait: { seconds: 600n } };
      expect((await routing.lease(request)).outcome).toBe(Outcome.GRANTED);
      const leaving = new AbortController();
      setMaxListeners(WAITS, leaving.signal);
      const waits = Promise.allSettled(
        Array.from({ length: WAITS }, () => routing.lease(request, { signal: leaving.signal })),
      );
      await untilWaiting(fleet, WAITS);
      expect((await routing.listWaiters({})).totalSize).toBe(WAITS);
      leaving.abort();
      await waits;
      await untilWaiting(fleet, 0);
    },
  );

  test("calls and agents' streams go on when a replica dies", async () => {
    const homes = await Promise.all(NAMESPACES.map(replicasOf));
    const moving = NAMESPACES.filter((_, at) => homes[at] === "replica-1");
    const runs = PROTOCOLS.map(async (protocol, at) => {
      const namespace = moving[at] as string;
      const agent = createAgent({
        ...through(protocol, namespace),
        group: "echo",
        handleSignals: false,
        log: () => {},
      });
      await agent.capability("job:echo", ({ input }) => input).start();
      onTestFinished(() => agent.stop());
      const client = clientOf(protocol, namespace);
      // An assignment that the dead replica could have sent costs an attempt.
      return async (n: number) =>
        expect(await client.runTask("job:echo", { n }, { maxAttempts: 2 })).toMatchObject({
          state: TaskState.SUCCEEDED,
          output: { n },
        });
    });
    const echoes = await Promise.all(runs);
    await Promise.all(echoes.map((echo) => echo(1)));

    await first.kill("SIGKILL");
    await Promise.all(echoes.map((echo) => echo(2)));
    await proxy.waitFor(/http_replicas\/replica-1 is DOWN/);
    expect(new Set(await Promise.all(NAMESPACES.map(replicasOf)))).toEqual(new Set(["replica-2"]));
    await Promise.all(echoes.map((echo) => echo(3)));
  });
});
