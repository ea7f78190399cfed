import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { LeaseState } from "../../src/gen/caproute/v1/routing_pb.js";
import { type Exit, startChild } from "../support/child.js";
import { freshNamespace } from "../support/clients.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { ROOT } from "../support/process.js";
import { requires, requiresThat } from "../support/requires.js";
import { scratchDirectory } from "../support/scratch.js";
import { startTestServer, type TestServer } from "../support/server.js";

// Debian's Python packages are installed for this interpreter, which need not be the first on PATH.
const PYTHON = "/usr/bin/python3";
const hasModules = spawnSync(PYTHON, ["-c", "import grpc, google.protobuf"]).status === 0;
const runnable =
  requires("protoc") &&
  requires("grpc_python_plugin") &&
  requiresThat(hasModules, `${PYTHON} with grpcio and protobuf`);

describe.runIf(runnable)("a Python client generated from proto/", () => {
  const adminToken = randomBytes(32).toString("hex");
  let server: TestServer;
  let fleet: Fleet;
  let output: string;

  beforeAll(async () => {
    server = await startTestServer({ auth: "token", adminToken });
    fleet = fleetOf(await freshNamespace(server, { token: adminToken }));
    await fleet.put("solo", ["job:*"]);
    output = scratchDirectory();
    const args = ["generate", "--template", "examples/sdks/buf.gen.python.yaml", "--output", output];
    const { code, stderr } = await startChild(join(ROOT, "node_modules/.bin/buf"), args, { cwd: ROOT }).exited;
    expect(code, stderr).toBe(0);
  });
  afterAll(() => server.close());

  function lease(capability: string, token = adminToken): Promise<Exit> {
    const env = {
      PYTHONPATH: join(output, "build/sdks/python"),
      CAPROUTE_NAMESPACE: fleet.namespace,
      CAPROUTE_TOKEN: token,
    };
    const args = [join(ROOT, "examples/sdks/lease.py"), `127.0.0.1:${server.grpcPort}`, capability];
    return startChild(PYTHON, args, { env }).exited;
  }

  test("leases and releases", async () => {
    const { code, stdout, stderr } = await lease("job:a");
    expect(code, stderr).toBe(0);
    const leaseId = /^leased solo as (\S+)\nLEASE_STATE_RELEASED\n$/.exec(stdout)?.[1] ?? stdout;
    expect(await fleet.getLease({ leaseId })).toMatchObject({ selectedAgent: "solo", state: LeaseState.RELEASED });
  });

  test("cannot send a 64-bit id as a number", async () => {
    const program = `
import grpc
from caproute.v1 import task_pb2, task_pb2_grpc
tasks = task_pb2_grpc.TaskServiceStub(grpc.insecure_channel("127.0.0.1:${server.grpcPort}"))
for order in 2**53 - 1, 2**53 + 1, -(2**63), 2**64 - 1, 1e300, str(2**63):
    request = task_pb2.DispatchRequest(namespace="${fleet.namespace}", required_capabilities=["job:a"])
    request.input["order"] = order
    try:
        tasks.Dispatch(request, metadata=[("authorization", "Bearer ${adminToken}")])
        print("kept")
    except grpc.RpcError as error:
        print(error.code().name, error.details())`;
    const env = { PYTHONPATH: join(output, "build/sdks/python") };
    const { stdout, stderr } = await startChild(PYTHON, ["-c", program], { env }).exited;
    const refused = expect.stringMatching(/^INVALID_ARGUMENT input\.order .* send it as text$/);
    expect(stdout.trim().split("\n"), stderr).toEqual(["kept", refused, refused, refused, "kept", "kept"]);
  });

  test("gets a refusal as an answer, and a wrong token as an error", async () => {
    expect(await lease("tool:none")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("OUTCOME_UNROUTABLE: "),
    });
    expect(await lease("job:a", "wrong")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("UNAUTHENTICATED: "),
    });
  });
});
