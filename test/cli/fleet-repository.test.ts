import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import { type Exit, startChild } from "../support/child.js";
import { connect } from "../support/clients.js";
import { startIssuer, type TestIssuer } from "../support/issuer.js";
import { CLI, ROOT, runCli } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";
import { startTestServer } from "../support/server.js";

const EXAMPLE = join(ROOT, "examples/fleet-repository");
const WORKFLOW = parse(readFileSync(join(EXAMPLE, ".github/workflows/fleet.yml"), "utf8"));

interface Job {
  readonly if: string;
  readonly environment?: string;
  readonly env?: Record<string, string>;
  readonly steps: { run?: string }[];
}

/** Where a job asks for its JWT, as on GitHub. */
async function jwtService(issuer: TestIssuer, claims: object): Promise<Record<string, string>> {
  const service = createServer(async ({ url = "", headers }, response) => {
    const aud = new URL(url, issuer.url).searchParams.get("audience");
    response.statusCode = headers.authorization === "Bearer the-job" ? 200 : 401;
    response.end(JSON.stringify({ value: await issuer.sign({ aud, ...claims }) }));
  });
  await once(service.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void service.close());
  const url = `http://127.0.0.1:${(service.address() as AddressInfo).port}/?api-version=2.0`;
  return { ACTIONS_ID_TOKEN_REQUEST_URL: url, ACTIONS_ID_TOKEN_REQUEST_TOKEN: "the-job" };
}

/** Runs the job that the workflow has for an event, as GitHub would. `values` holds what its expressions stand for. */
async function runJob(event: string, cwd: string, issuer: TestIssuer, values: Record<string, string>): Promise<Exit> {
  expect(WORKFLOW.on).toHaveProperty(event);
  expect(WORKFLOW.permissions["id-token"]).toBe("write");
  const job = Object.values<Job>(WORKFLOW.jobs).find((each) => each.if === `github.event_name == '${event}'`) as Job;
  const evaluated = (text: string) =>
    text.replace(/\$\{\{ (.*) \}\}/, (_, expression) => {
      expect(values).toHaveProperty([expression]);
      return values[expression] as string;
    });
  const env = Object.entries<string>({ ...WORKFLOW.env, ...job.env }).map(([name, text]) => [name, evaluated(text)]);
  const ref = event === "pull_request" ? "refs/pull/1/merge" : `refs/heads/${values["github.ref_name"]}`;
  const environment = job.environment && evaluated(job.environment);
  const sub = `repo:acme/fleet:${environment ? `environment:${environment}` : `ref:${ref}`}`;
  env.push(...Object.entries(await jwtService(issuer, { sub, repository: "acme/fleet", ref, environment })));
  const installed = `npm() { :; }; npx() { [ "$1" = caproute ] && "${process.execPath}" "${CLI}" "\${@:2}"; }`;
  const script = [installed, ...job.steps.flatMap(({ run }) => run ?? [])].join("\n");
  return startChild("bash", ["-ec", script], { cwd, env: { PATH: process.env.PATH, ...Object.fromEntries(env) } })
    .exited;
}

test("the example's CI job carries a rename, a removal, a hand-made change and a promotion", {
  timeout: 180_000,
}, async () => {
  const adminToken = randomBytes(32).toString("hex");
  const issuer = await startIssuer();
  onTestFinished(() => issuer.close());
  const issuers = [issuer.settings];
  const server = await startTestServer({ auth: "token", adminToken, issuers, secretKey: "k".repeat(32) });
  onTestFinished(() => server.close());
  const repository = scratchDirectory();
  cpSync(EXAMPLE, repository, { recursive: true });
  async function environment(namespace: string) {
    const clients = connect(server, { namespace, token: adminToken });
    await clients.admin.putNamespace({});
    const file = join(repository, `environments/${namespace}.yaml`);
    const text = readFileSync(file, "utf8");
    writeFileSync(file, text.replaceAll("https://token.actions.githubusercontent.com", issuer.url));
    const env = { CAPROUTE_SERVER: server.url, CAPROUTE_TOKEN: adminToken };
    expect(await runCli(["apply", file, "--namespace", namespace], { env })).toMatchObject({ code: 0 });
    return { ...clients, namespace, webhookSecret: randomBytes(16).toString("hex") };
  }
  const [staging, production] = [await environment("staging"), await environment("production")];
  type Environment = typeof staging;

  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
      cwd: repository,
      env: { PATH: process.env.PATH },
      stdio: "pipe",
    });
  const commit = () => [git("add", "--all"), git("commit", "--message", "Change the fleet")];
  const printed: string[] = [];
  async function job(event: string, { namespace, webhookSecret }: Environment): Promise<Exit> {
    const exit = await runJob(event, repository, issuer, {
      "vars.CAPROUTE_SERVER": server.url,
      "github.base_ref": namespace,
      "github.ref_name": namespace,
      ...(event === "push" && { "secrets.WEBHOOK_SECRET": webhookSecret }),
    });
    printed.push(exit.stdout, exit.stderr);
    expect(exit.stderr).not.toContain("error:");
    return exit;
  }
  const ending = (code: number, ...lines: RegExp[]) => ({
    code,
    stdout: expect.toSatisfy((text: string) => lines.every((line) => line.test(text))),
  });
  const agentFor = async ({ routing }: Environment, principal: string, capability: string) => {
    const { leaseId, selectedAgent } = await routing.lease({ principal, requiredCapabilities: [capability] });
    if (leaseId) await routing.release({ leaseId });
    return selectedAgent || undefined;
  };
  const schedules = async ({ triggers }: Environment) => (await triggers.listSchedules({})).schedules;

  git("init", "--initial-branch", "staging");
  commit();
  git("branch", "production");
  expect(await job("pull_request", staging)).toMatchObject(ending(0, /^\+ created +connection +github/m));
  expect(await schedules(staging)).toEqual([]);
  // One after the other, since they share a checkout, and so the file of their JWT.
  for (const each of [staging, production])
    expect(await job("push", each)).toMatchObject(ending(0, /^Applied: 7 created/m));
  expect(await agentFor(staging, "contractor:kim", "tool:github/merge")).toBe("coder");
  expect(await agentFor(staging, "user:ana", "report:weekly")).toBe("reporter");
  const [first] = await schedules(production);

  // A rename, and the removal of a whole file.
  git("switch", "--create", "change");
  const agents = join(repository, "fleet/agents.yaml");
  writeFileSync(agents, readFileSync(agents, "utf8").replace("name: reporter", "name: analyst"));
  rmSync(join(repository, "fleet/contractors.yaml"));
  commit();
  const change = [/created +agent +analyst/, /deleted +agent +reporter/, /deleted +rule +contractors/];
  expect(await job("pull_request", staging)).toMatchObject(ending(0, ...change, /lose a route:\n.*contractor:kim/));
  git("switch", "staging");
  git("merge", "change");
  expect(await job("push", staging)).toMatchObject(ending(0, ...change, /contractor:kim/));
  expect(await agentFor(staging, "contractor:kim", "tool:github/merge")).toBeUndefined();
  expect(await agentFor(staging, "user:ana", "report:weekly")).toBe("analyst");
  expect(await agentFor(production, "contractor:kim", "tool:github/merge")).toBe("coder");

  // By hand in production: a rule that allows everything, and a switch in an emergency.
  const everything = { principals: ["*"], capabilities: ["*"], groups: ["*"] };
  await production.policy.putRule({ rule: { name: "just-for-now", effect: Effect.ALLOW, ...everything } });
  await production.agents.setAgentState({ agentName: "coder", disabled: true });
  git("switch", "production");
  const byHand = [/deleted +rule +just-for-now/, /kept +state +coder/];
  expect(await job("schedule", production)).toMatchObject(ending(5, ...byHand));

  // The promotion removes the rule, and leaves the switch.
  git("merge", "staging");
  expect(await job("push", production)).toMatchObject(ending(0, ...change, ...byHand));
  expect(await agentFor(production, "user:ana", "tool:github/merge")).toBeUndefined();
  await production.agents.setAgentState({ agentName: "coder", disabled: false });
  expect(await agentFor(production, "user:ana", "tool:github/merge")).toBe("coder");
  expect(await agentFor(production, "contractor:kim", "tool:github/merge")).toBeUndefined();
  expect(await job("schedule", production)).toMatchObject({ code: 0, stdout: "No differences.\n" });

  expect(await schedules(production)).toMatchObject([{ scheduleId: first?.scheduleId, etag: first?.etag }]);
  const limits = [staging, production].map(async ({ policy }) => (await policy.listQuotas({})).quotas[0]?.limit);
  expect(await Promise.all(limits)).toEqual([10, 500]);
  for (const { webhookSecret } of [staging, production]) expect(printed.join()).not.toContain(webhookSecret);
});
