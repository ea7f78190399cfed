import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createClient, LeaseState, Outcome } from "../../src/sdk/client.js";
import { expectConsole } from "../packaging/outside.js";
import { startChild } from "../support/child.js";
import { ROOT } from "../support/process.js";
import { findProgram } from "../support/programs.js";
import { requires } from "../support/requires.js";

const ENGINE = findProgram("podman") ? "podman" : "docker";
/** A local image to build on, such as the one that base-image.sh makes. Nothing is then pulled. */
const { NODE_IMAGE } = process.env;
const IMAGE = `localhost/caproute-test-${randomBytes(4).toString("hex")}`;
const token = randomBytes(32).toString("hex");

const attempt = (...args: string[]) => startChild(ENGINE, args, { cwd: ROOT }).exited;

async function engine(...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await attempt(...args);
  expect(code, stdout + stderr).toBe(0);
  return stdout.trim();
}

describe.runIf(requires(ENGINE))("the image", { timeout: 300_000 }, () => {
  beforeAll(async () => {
    const base = NODE_IMAGE ? [`--build-arg=NODE_IMAGE=${NODE_IMAGE}`, "--pull=never", "--network=host"] : [];
    // Podman's own format has no HEALTHCHECK.
    await engine("build", ...(ENGINE === "podman" ? ["--format=docker"] : []), ...base, "--tag", IMAGE, ".");
    const bytes = Number(await engine("image", "inspect", "--format={{.Size}}", IMAGE));
    process.stderr.write(`The image takes ${Math.round(bytes / 1e6)} MB\n`);
  }, 900_000);
  afterAll(() => attempt("rmi", IMAGE));

  test("does not start without a token", async () => {
    const refused = await attempt("run", "--rm", IMAGE);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("CAPROUTE_ADMIN_TOKEN") });
  });

  test("serves on Node 24 without privileges, ends cleanly, and leaves its leases to the next container", async () => {
    const volume = await engine("volume", "create");
    onTestFinished(async () => void (await attempt("volume", "rm", volume)));

    async function startContainer() {
      const id = await engine(
        ...["run", "--detach", "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges"],
        ...[`--env=CAPROUTE_ADMIN_TOKEN=${token}`, "--env=CAPROUTE_TLS_ELSEWHERE=true", "--env=CAPROUTE_STARTER=true"],
        ...["--publish=127.0.0.1::8080", "--publish=127.0.0.1::50051", `--volume=${volume}:/data`, IMAGE],
      );
      onTestFinished(async () => void (await attempt("rm", "--force", id)));
      const logs = startChild(ENGINE, ["logs", "--follow", id]);
      await logs.waitFor(/is serving/).finally(() => logs.kill());
      const [url, grpcUrl] = [
        `http://${await engine("port", id, "8080")}`,
        `http://${await engine("port", id, "50051")}`,
      ];
      const client = createClient({ url: grpcUrl, protocol: "grpc", token });
      onTestFinished(() => client.close());
      return { id, url, client };
    }

    const first = await startContainer();
    // The manifests for Kubernetes give the user by its number.
    expect(await engine("exec", first.id, "sh", "-c", "id -u; node --version")).toMatch(/^1000\nv24\./);
    const check = JSON.parse(await engine("inspect", "--format={{json .Config.Healthcheck.Test}}", first.id));
    await engine("exec", first.id, ...check.slice(1));
    await expectConsole(first.url);

    const stranger = await attempt("exec", first.id, "caproute", "lease", "job:a");
    expect(stranger).toMatchObject({ code: 1, stderr: expect.stringMatching(/token/) });
    await first.client.admin.putNamespace({ allowAll: true });
    const ttl = { seconds: 600n };
    const { outcome, leaseId } = await first.client.routing.lease({ requiredCapabilities: ["job:a"], ttl });
    expect(outcome).toBe(Outcome.GRANTED);

    await engine("stop", first.id);
    expect(await engine("inspect", "--format={{.State.ExitCode}}", first.id)).toBe("0");
    const second = await startContainer();
    expect((await second.client.routing.getLease({ leaseId })).lease?.state).toBe(LeaseState.ACTIVE);
  });
});
