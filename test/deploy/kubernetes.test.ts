import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { run, start } from "../packaging/outside.js";
import { selfSigned } from "../server/certificate.js";
import { freePort } from "../support/ports.js";
import { ROOT } from "../support/process.js";
import { requires } from "../support/requires.js";
import { scratchDirectory } from "../support/scratch.js";

const flags = (values: object): string[] => Object.entries(values).map(([name, value]) => `--${name}=${value}`);

test.runIf(["etcd", "kube-apiserver", "kubectl", "openssl"].every(requires))(
  "a real API server takes examples/kubernetes without a warning, under the restricted standard for pods",
  { timeout: 300_000 },
  async () => {
    const cwd = scratchDirectory();
    const place = { cwd, env: { HOME: cwd, KUBECONFIG: "/dev/null" } };
    const { tlsCert, tlsKey } = selfSigned();
    const token = randomBytes(32).toString("hex");
    writeFileSync(join(cwd, "tokens.csv"), `${token},admin,1,system:masters`);
    const [etcd, port] = [`http://127.0.0.1:${await freePort()}`, await freePort()];

    const urls = {
      "listen-client-urls": etcd,
      "advertise-client-urls": etcd,
      "listen-peer-urls": "http://127.0.0.1:0",
    };
    start(["etcd", ...flags(urls)], place);
    const settings = {
      "etcd-servers": etcd,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "endpoint-reconciler-type": "none",
      "secure-port": port,
      "tls-cert-file": tlsCert,
      "tls-private-key-file": tlsKey,
      "token-auth-file": "tokens.csv",
      "service-account-issuer": "https://127.0.0.1",
      "service-account-key-file": tlsCert,
      "service-account-signing-key-file": tlsKey,
    };
    start(["kube-apiserver", ...flags(settings)], place);

    const target = flags({ server: `https://127.0.0.1:${port}`, "certificate-authority": tlsCert, token });
    const kubectl = (...args: string[]) => run(["kubectl", ...target, "--warnings-as-errors", ...args], place);
    await vi.waitFor(() => kubectl("get", "--raw=/readyz"), { timeout: 200_000, interval: 500 });
    await kubectl("create", "namespace", "caproute");
    await kubectl("label", "namespace", "caproute", "pod-security.kubernetes.io/warn=restricted");
    const applied = await kubectl("apply", "--validate=strict", "-k", join(ROOT, "examples/kubernetes"));
    expect(applied.match(/ created$/gm)).toHaveLength(7);
  },
);
