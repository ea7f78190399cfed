import { createSocket } from "node:dgram";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { get } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { parse, parseAllDocuments } from "yaml";
import { type Child, startChild } from "../support/child.js";
import { ROOT } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";

export const readExample = (name: string): string => readFileSync(join(ROOT, "examples/kubernetes", name), "utf8");
export const kustomization = parse(readExample("kustomization.yaml"));
export const manifests = kustomization.resources.flatMap((file) =>
  parseAllDocuments(readExample(file)).map((document) => document.toJS()),
);

export interface Pod extends Child {
  readonly env: Record<string, string>;
  /** Whether each of the container's probes passes, by its name. */
  probes(): Promise<Record<string, boolean>>;
}

interface Placement {
  readonly address: string;
  /** The files of each Secret and ConfigMap. */
  readonly stored: Record<string, Record<string, string>>;
  /** What the image would give: the program, and its variables. */
  readonly program: readonly string[];
  readonly env?: Record<string, string>;
}

function passes({ httpGet, tcpSocket }, { ports }, host: string): Promise<boolean> {
  const port = ports.find(({ name }) => name === (httpGet ?? tcpSocket).port).containerPort;
  return new Promise((resolve) => {
    const protocol = `${httpGet?.scheme ?? "HTTP"}:`.toLowerCase();
    const call = httpGet
      ? get({ protocol, host, port, path: httpGet.path, agent: false, rejectUnauthorized: false }, (reply) =>
          resolve(reply.resume().statusCode === 200),
        )
      : connect(port, host, () => resolve(Boolean(call.destroy())));
    call.on("error", () => resolve(false));
  });
}

/** Runs a Deployment's container as a kubelet would, with a loopback address and a folder in place of a pod's own. */
export function startPod(deployment: string, { address, stored, program, env: given }: Placement): Pod {
  const { spec } = manifests.find(({ kind, metadata }) => kind === "Deployment" && metadata.name === deployment).spec
    .template;
  const [container] = spec.containers;
  const cwd = scratchDirectory();
  const relocated = (text: string): string => text.replaceAll("/etc/caproute/", `${cwd}/etc/caproute/`);

  for (const { name, mountPath } of container.volumeMounts) {
    const { secret, configMap } = spec.volumes.find((volume) => volume.name === name);
    mkdirSync(join(cwd, mountPath), { recursive: true });
    for (const [file, text] of Object.entries(stored[secret?.secretName ?? configMap.name]))
      writeFileSync(join(cwd, mountPath, file), relocated(text), { mode: secret?.defaultMode });
  }

  const env = { ...given };
  for (const { name, value, valueFrom: { secretKeyRef, fieldRef } = {} } of container.env) {
    if (secretKeyRef) env[name] = stored[secretKeyRef.name][secretKeyRef.key];
    else if (fieldRef) env[name] = { "metadata.namespace": kustomization.namespace }[fieldRef.fieldPath];
    else env[name] = relocated(value.replace(/\$\((\w+)\)/g, (_, earlier) => env[earlier]));
  }

  const [command, ...args] = [...program, ...(container.command?.slice(1) ?? []), ...(container.args ?? [])];
  const names = Object.keys(container).filter((key) => key.endsWith("Probe"));
  return {
    ...startChild(command, args.map(relocated), { cwd, env }),
    env,
    probes: async () =>
      Object.fromEntries(
        await Promise.all(names.map(async (name) => [name, await passes(container[name], container, address)])),
      ),
  };
}

/** A name server on loopback for one name. As a cluster's does, it lists the addresses in another order each time. */
export async function startDns(name: string, addresses: string[]): Promise<{ port: number; close(): void }> {
  const labels = `${name}.`.split(".").map((label) => String.fromCharCode(label.length) + label);
  const question = Buffer.from(`${labels.join("")}\0\x01\0\x01`);
  const socket = createSocket("udp4", (query, { port, address }) => {
    const known = query.subarray(12, 12 + question.length).equals(question);
    const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, addresses.length, 0, 0, 0, 0];
    const records = addresses.reverse().flatMap((ip) => [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 1, 0, 4, ...ip.split(".")]);
    if (known) socket.send(Buffer.from([...header, ...question, ...records]), port, address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  return { port: socket.address().port, close: () => socket.close() };
}
