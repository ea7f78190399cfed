import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { freePort } from "../support/ports.js";
import { createDatabase, hasPostgres } from "../support/postgres.js";
import { ROOT } from "../support/process.js";
import { copyCheckout, expectConsole, run, serve } from "./outside.js";
import { replay } from "./replay.js";

interface Service {
  readonly build?: string;
  readonly environment: Record<string, string>;
}

const REQUIRED_VARIABLE = /\$\{\w+:\?[^}]+\}/;
const OPTIONAL_VARIABLE = /\$\{\w+:-([^}]*)\}/;
const compose = parse(readFileSync(join(ROOT, "compose.yaml"), "utf8"), { merge: true }) as {
  services: Record<string, Service>;
};
const replicas = Object.values(compose.services).filter(({ build }) => build === ".");

function commandOf(declaration = ""): string[] {
  return JSON.parse(declaration.slice(declaration.indexOf("["))) as string[];
}

test("the compose file has two like replicas, and no secret of its own", () => {
  expect(replicas).toHaveLength(2);
  expect(replicas[0]?.environment).toEqual(replicas[1]?.environment);
  const secrets = Object.values(compose.services)
    .flatMap(({ environment }) => Object.entries(environment))
    .filter(([name]) => /_(TOKEN|KEY|PASSWORD|URL)$/.test(name));
  expect(secrets).toHaveLength(7);
  for (const [, value] of secrets) expect(value).toMatch(REQUIRED_VARIABLE);
});

// test/deploy builds the real image. This needs no engine, so CI notices a file or a step that the Dockerfile lacks.
test("the Dockerfile's steps give a server that needs a token, leases, and passes its health check", {
  timeout: 300_000,
}, async () => {
  const image = await replay(readFileSync(join(ROOT, "Dockerfile"), "utf8"), copyCheckout(".dockerignore"));
  const { cwd, declared } = image;
  expect(declared.USER).toBe("node");
  expect(image.env.CAPROUTE_HOST).toBe("0.0.0.0");
  expect(existsSync(join(image.root, "app/node_modules/vitest"))).toBe(false);

  const secret = randomBytes(32).toString("hex");
  const settings = Object.entries(replicas[0]?.environment ?? {})
    .filter(([name]) => name !== "CAPROUTE_DATABASE_URL")
    .map(([name, value]): [string, string] => [
      name,
      value.replace(REQUIRED_VARIABLE, secret).replace(OPTIONAL_VARIABLE, "$1"),
    ]);
  const env: Record<string, string> = { ...image.env, ...Object.fromEntries(settings) };
  if (hasPostgres()) env.CAPROUTE_DATABASE_URL = await createDatabase();
  const entrypoint = commandOf(declared.ENTRYPOINT);
  const url = await serve([...entrypoint, ...commandOf(declared.CMD)], { cwd, env });

  const check = (port: string): Promise<string> =>
    run(commandOf(declared.HEALTHCHECK), { cwd, env: { ...env, CAPROUTE_HTTP_PORT: port } });
  await check(new URL(url).port);
  await expect(check(String(await freePort()))).rejects.toThrow("exited with 1");

  await expectConsole(url);
  const target = ["--server", url, "--namespace", "demo"];
  const admin = { cwd, env: { ...env, CAPROUTE_TOKEN: secret } };
  await run([...entrypoint, "apply", join(ROOT, "examples/fleet.yaml"), ...target], admin);
  const lease = [...entrypoint, "lease", "tool:github/create_issue", ...target];
  await expect(run(lease, { cwd, env })).rejects.toThrow(/token/i);
  expect(await run(lease, admin)).toContain("granted");
});
