import { spawnSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startChild } from "../support/child.js";
import { connect } from "../support/clients.js";
import { ROOT } from "../support/process.js";
import { PYTHON_SDK, requiredPythons } from "../support/python.js";
import { requiresThat } from "../support/requires.js";
import { scratchDirectory } from "../support/scratch.js";
import { startTestServer, type TestServer } from "../support/server.js";

const pythons = requiredPythons();
const builder = [...pythons.values()].find((python) => !spawnSync(python, ["-c", "import pip, flit_core"]).status);
const [, section] = readFileSync(join(ROOT, "docs/guides/agents.md"), "utf8").split("## In Python");
const blocks = section.matchAll(/```\w+\n(.*?)```/gs);
const [agentExample = "", clientExample = "", printed = ""] = Array.from(blocks, ([, code]) => code);

describe.runIf(requiresThat(builder !== undefined, "Python with pip and flit_core"))("the installed wheel", () => {
  let server: TestServer;
  let cwd: string;
  let env: Record<string, string>;

  async function run(python: string, ...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await startChild(python, args, { cwd, env }).exited;
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  }

  beforeAll(async () => {
    server = await startTestServer();
    await connect(server).admin.putNamespace({ allowAll: true });
    cwd = scratchDirectory();
    env = { PYTHONPATH: join(cwd, "site"), CAPROUTE_SERVER: `http://127.0.0.1:${server.grpcPort}` };
    const pip = (...args: string[]) =>
      run(builder ?? "", "-m", "pip", ...args, "--no-index", "--no-deps", "--disable-pip-version-check");
    const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
    await pip("wheel", "--no-build-isolation", PYTHON_SDK);
    await pip("install", "--no-compile", "--target", "site", `caproute-${version}-py3-none-any.whl`);
    copyFileSync(join(PYTHON_SDK, "tests/test_package.py"), join(cwd, "test_package.py"));
    writeFileSync(join(cwd, "agent.py"), agentExample);
    writeFileSync(join(cwd, "client.py"), clientExample.replace("50051", String(server.grpcPort)));
  });
  afterAll(() => server.close());

  test("is typed", () => {
    expect(readFileSync(join(cwd, "site/caproute/py.typed"), "utf8")).toBe("");
    expect(readFileSync(join(cwd, "site/caproute/v1/task_pb2.pyi"), "utf8")).toContain("class Task(");
  });

  describe.each([...pythons])("on %s", (_, python) => {
    test("runs the manual's example, whose agent is ten lines and ends cleanly on SIGTERM", async () => {
      expect(agentExample.trim().split("\n")).toHaveLength(10);
      const agent = startChild(python, ["agent.py"], { cwd, env });
      onTestFinished(async () => void (await agent.kill()));
      expect((await run(python, "client.py")).replace(/-\w{8}$/m, "-…")).toBe(printed);
      expect(await agent.kill("SIGTERM")).toMatchObject({ code: 0, stderr: expect.stringMatching(/^.*draining.*\n$/) });
    });

    test("passes the tests of what only Python has", async () => {
      await run(python, "-m", "unittest", "test_package");
    });
  });
});
