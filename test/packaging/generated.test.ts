import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { startChild } from "../support/child.js";
import { freshNamespace } from "../support/clients.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { ROOT } from "../support/process.js";
import { requires, requiresThat } from "../support/requires.js";
import { scratchDirectory } from "../support/scratch.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { run, start } from "./outside.js";

const [GENERATE, GO, JAVA] = [
  ...readFileSync(join(ROOT, "docs/reference/sdks.md"), "utf8").matchAll(/```sh\n([^`]*)\n```/g),
].map(([, script]) => script);
const LANGUAGES = [
  {
    language: "go",
    script: GO,
    programs: ["go", "protoc-gen-go", "protoc-gen-go-grpc"],
    library: "/usr/share/gocode/src/google.golang.org/grpc",
  },
  {
    language: "java",
    script: JAVA,
    programs: ["javac", "protoc", "grpc_java_plugin"],
    library: "/usr/share/java/grpc-netty.jar",
  },
];

const adminToken = randomBytes(32).toString("hex");
const cwd = scratchDirectory();
let server: TestServer;
let fleet: Fleet;

/** What an install leaves in a project, but for the dependencies, which generating does not read. */
async function unpack(): Promise<void> {
  const installed = join(cwd, "node_modules/caproute");
  for (const directory of [installed, join(cwd, "node_modules/.bin")]) mkdirSync(directory, { recursive: true });
  writeFileSync(join(cwd, "package.json"), "{}");
  symlinkSync(join(ROOT, "node_modules/.bin/buf"), join(cwd, "node_modules/.bin/buf"));
  const script = 'npm pack --ignore-scripts --silent "$0" && tar xzf caproute-*.tgz --strip-components 1';
  const { code, stderr } = await startChild("sh", ["-c", script, ROOT], { cwd: installed }).exited;
  expect(code, stderr).toBe(0);
}

beforeAll(async () => {
  [server] = await Promise.all([startTestServer({ auth: "token", adminToken }), unpack()]);
  fleet = fleetOf(await freshNamespace(server, { token: adminToken }));
  await fleet.put("solo", ["job:*"]);
});
afterAll(() => server.close());

for (const { language, script, programs, library } of LANGUAGES)
  test.runIf(programs.every(requires) && requiresThat(existsSync(library), library))(
    `a ${language} client generated from the package compiles, leases and releases, as the manual says`,
    { timeout: 300_000 },
    async () => {
      const env = {
        CAPROUTE_NAMESPACE: fleet.namespace,
        CAPROUTE_TOKEN: adminToken,
        npm_config_offline: "true",
        // These only save time: the optimising compiler never pays off, and Go's cache then outlives the directory.
        JAVA_TOOL_OPTIONS: "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        GOFLAGS: "-trimpath",
      };
      await run(["bash", "-ec", GENERATE.replace(".go.", `.${language}.`)], { cwd, env });
      const lines = script.replace(":50051", `:${server.grpcPort}`).split("\n");
      const stdout = await run(["bash", "-ec", lines.join("\n")], { cwd, env });
      const leaseId = /^leased solo as (\S+)\nLEASE_STATE_RELEASED\n$/.exec(stdout)?.[1] ?? stdout;
      expect(await fleet.getLease({ leaseId })).toMatchObject({ selectedAgent: "solo", state: LeaseState.RELEASED });

      const again = lines.filter((line) => !/go build|^javac/.test(line)).join("\n");
      const refused = await start(["bash", "-ec", again.replace("job:review", "tool:none")], { cwd, env }).exited;
      expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("OUTCOME_UNROUTABLE: ") });
      const stranger = await start(["bash", "-ec", again], { cwd, env: { ...env, CAPROUTE_TOKEN: "wrong" } }).exited;
      expect(stranger).toMatchObject({ code: 1, stderr: expect.stringMatching(/unauthenticated/i) });
    },
  );
