import { execFileSync } from "node:child_process";
import { randomBytes, randomInt } from "node:crypto";
import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { serveCommand } from "../../src/cli/serve.js";
import { createAgent } from "../../src/sdk/agent/agent.js";
import { createClient } from "../../src/sdk/client.js";
import { selfSigned } from "../server/certificate.js";
import { CLI } from "../support/process.js";
import { findProgram } from "../support/programs.js";
import { requires, requiresPostgres, requiresThat } from "../support/requires.js";
import { migratedDatabase } from "../support/templates.js";
import { kustomization, manifests, type Pod, readExample, startDns, startPod } from "./pods.js";

const haproxy = findProgram("haproxy", ["/usr/sbin"]) ?? "";
const ofKind = (wanted: string) => manifests.filter(({ kind }) => kind === wanted);
const headless = ofKind("Service").find(({ spec }) => spec.clusterIP === "None");
const PORTS = { connect: 8_080, grpc: 50_051 };
const NAMESPACES = Array.from({ length: 24 }, (_, n) => `team-${n}`);

test("each Deployment has one Service for its ports, and one disruption budget", () => {
  for (const { metadata, spec } of ofKind("Deployment").map(({ spec }) => spec.template)) {
    const selecting = (kind: string) =>
      ofKind(kind).filter(({ spec: { selector } }) =>
        Object.entries(selector.matchLabels ?? selector).every(([key, value]) => metadata.labels[key] === value),
      );
    const ports = spec.containers[0].ports.map(({ name, containerPort }) => ({
      name,
      port: containerPort,
      targetPort: name,
    }));
    expect(selecting("Service").map((service) => service.spec.ports)).toEqual([ports]);
    expect(ports.map(({ port }) => port)).toEqual(Object.values(PORTS));
    expect(selecting("PodDisruptionBudget")).toHaveLength(1);
  }
});

const canRun =
  requiresPostgres() &&
  requires("openssl") &&
  requiresThat(haproxy !== "", "haproxy") &&
  requiresThat(process.platform === "linux", "Linux's many loopback addresses");

describe.runIf(canRun)("the pods of examples/kubernetes", () => {
  const network = `127.${randomInt(1, 255)}.${randomInt(255)}`;
  const token = randomBytes(32).toString("hex");
  const replicas = new Map<string, Pod>();
  const proxies = new Map<string, Pod>();
  let dns: Awaited<ReturnType<typeof startDns>>;
  let ca: string;

  const through = (proxy: string, protocol: string, namespace: string) => ({
    url: `https://${proxy}:${PORTS[protocol]}`,
    protocol,
    namespace,
    token,
    ca,
  });

  /** The replicas that each namespace's calls reach, through every proxy and over both ports. */
  async function homes(): Promise<string[]> {
    const reached = NAMESPACES.map(() => new Set<string | null>());
    for (const proxy of proxies.keys())
      for (const protocol of Object.keys(PORTS)) {
        const client = createClient(through(proxy, protocol, "default"));
        onTestFinished(() => client.close());
        for (const [at, namespace] of NAMESPACES.entries()) {
          const onHeader = (headers: Headers): void => void reached[at].add(headers.get("Caproute-Replica"));
          await client.admin.putNamespace({ namespace, allowAll: true }, { onHeader });
        }
      }
    return reached.map((addresses) => [...addresses].join());
  }

  beforeAll(async () => {
    // Proxies agree with each other from HAProxy 3.0, which the manifest names. An older one is tried alone.
    const agrees = !/version 2\./.test(execFileSync(haproxy, ["-v"], { encoding: "utf8" }));
    const proxyAddresses = (agrees ? [11, 12] : [11]).map((host) => `${network}.${host}`);
    const names = [`DNS:caproute.${kustomization.namespace}.svc`, ...proxyAddresses.map((address) => `IP:${address}`)];
    const { tlsCert, tlsKey } = selfSigned(...names);
    ca = readFileSync(tlsCert, "utf8");
    const secrets = {
      caproute: {
        "database-url": await migratedDatabase(),
        "admin-token": token,
        "secret-key": randomBytes(32).toString("hex"),
        "metrics-token": randomBytes(32).toString("hex"),
      },
      "caproute-tls": { "tls.crt": ca, "tls.key": readFileSync(tlsKey, "utf8"), "ca.crt": ca },
    };
    for (const address of [`${network}.1`, `${network}.2`]) {
      // Off loopback, as in the image, tokens are on by default.
      const env = { CAPROUTE_HOST: address, CAPROUTE_AUTH: "token" };
      replicas.set(address, startPod("caproute", { address, stored: secrets, program: [process.execPath, CLI], env }));
    }
    await Promise.all([...replicas.values()].map((pod) => pod.waitFor(/is serving/)));

    const name = `${headless.metadata.name}.${kustomization.namespace}.svc.cluster.local`;
    dns = await startDns(name, [...replicas.keys()]);
    for (const address of proxyAddresses) {
      const config = readExample("haproxy.cfg")
        .replace("parse-resolv-conf", `nameserver test 127.0.0.1:${dns.port}`)
        .replaceAll("bind :", `bind ${address}:`);
      const stored = { ...secrets, [kustomization.configMapGenerator[0].name]: { "haproxy.cfg": config } };
      const pod = startPod("caproute-proxy", { address, stored, program: [haproxy] });
      proxies.set(address, pod);
      await pod.waitFor(/replica-2 .*UP/);
    }
  });
  afterAll(async () => {
    await Promise.all([...proxies.values(), ...replicas.values()].map((pod) => pod.kill()));
    dns?.close();
  });

  test("pass their probes, and set only variables that the server has", async () => {
    const passing = { readinessProbe: true, livenessProbe: true };
    for (const pod of replicas.values()) expect(await pod.probes()).toEqual({ ...passing, startupProbe: true });
    for (const pod of proxies.values()) expect(await pod.probes(), pod.stderr()).toEqual(passing);

    const known = serveCommand().options.map(({ envVar }) => envVar);
    const [{ env }] = replicas.values();
    expect(Object.keys(env).filter((name) => !known.includes(name))).toEqual(["NODE_OPTIONS"]);
  });

  test("keep each namespace on one replica, over both ports, and spread the namespaces", async () => {
    expect(new Set(await homes())).toEqual(new Set(replicas.keys()));
  });

  test("go on with a namespace's tasks when its replica is told to stop", async () => {
    const [[proxy], [home], [namespace]] = [proxies.keys(), await homes(), NAMESPACES];
    const agent = createAgent({ ...through(proxy, "grpc", namespace), group: "echo", handleSignals: false, log() {} });
    await agent.capability("job:echo", ({ input }) => input).start();
    const client = createClient(through(proxy, "connect", namespace));
    onTestFinished(() => agent.stop().finally(() => client.close()));
    // An assignment that the stopping replica could have sent costs an attempt.
    const echo = async (n: number) => (await client.runTask("job:echo", { n }, { maxAttempts: 2 })).output;
    expect(await echo(1)).toEqual({ n: 1 });

    expect(await replicas.get(home)?.kill("SIGTERM")).toMatchObject({ code: 0 });
    replicas.delete(home);
    expect(await echo(2)).toEqual({ n: 2 });
    expect(new Set(await homes())).toEqual(new Set(replicas.keys()));
  });
});
