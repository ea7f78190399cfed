import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { connect as connectHttp2 } from "node:http2";
import { gzipSync } from "node:zlib";
import { create, toBinary } from "@bufbuild/protobuf";
import { describe, expect, onTestFinished, test } from "vitest";
import type { Limits } from "../../src/core/limits.js";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import { GetTaskRequestSchema } from "../../src/gen/caproute/v1/task_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { ADMIN_TOKEN, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { type Address, type ClientOptions, connect } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { startTestServer } from "../support/server.js";
import { dispatch, getTask, putWorker, succeed, watch } from "../support/tasks.js";
import { post, SECRET } from "../support/webhooks.js";

const KIB = 1_024;
const SMALL_LIMITS = { messageBytes: 256 * KIB, bytesInFlight: 1_024 * KIB };
const LEASE = "/caproute.v1.RoutingService/Lease";
const GET_TASK = "/caproute.v1.TaskService/GetTask";
/** Makes a request too large to go uncounted. */
const PADDING = " ".repeat(8 * KIB);

const range = (length: number): number[] => [...Array(length).keys()];

function prefixOf(size: number, flag = 0): Buffer {
  const prefix = Buffer.from([flag, 0, 0, 0, 0]);
  prefix.writeUInt32BE(size, 1);
  return prefix;
}

function grpcCall({ grpcPort }: Address, path: string, headers: Record<string, string>, initialWindowSize = 65_535) {
  const session = connectHttp2(`http://127.0.0.1:${grpcPort}`, { settings: { initialWindowSize } });
  onTestFinished(() => session.destroy());
  const standard = { ":method": "POST", ":path": path, "content-type": "application/grpc" };
  return session.request({ ...standard, ...headers }).on("error", () => undefined);
}

/** Sends the start of a request of `size` bytes, and no more. */
function stall(server: Address, protocol: string, path: string, token: string, size: number, namespace = ""): void {
  const authorization = `Bearer ${token}`;
  const start = toBinary(GetTaskRequestSchema, create(GetTaskRequestSchema, { namespace, taskId: "t" }));
  if (protocol === "grpc") {
    grpcCall(server, path, { authorization }).write(Buffer.concat([prefixOf(size), start]));
    return;
  }
  const headers = { authorization, "content-type": "application/proto", "content-length": size };
  const upload = httpRequest(server.url + path, { method: "POST", headers, agent: false });
  upload.on("error", () => undefined).write(start);
  onTestFinished(() => void upload.destroy());
}

async function serve(limits: Partial<Limits>, protocol: ClientOptions["protocol"]) {
  const server = await startTestServer({ ...WITH_TOKENS, limits: { ...SMALL_LIMITS, ...limits }, publicMetrics: true });
  onTestFinished(() => server.close());
  const [home, away] = [await rootOf(server), await rootOf(server)];
  for (const root of [home, away]) await putWorker(root, "w", { capacity: 100 });
  return {
    server,
    home,
    away,
    async holderIn(root: Fleet) {
      const { token } = await root.tokens.createToken({ role: Role.ADMIN, principal: "app" });
      return { ...fleetOf(connect(server, { token, protocol })), token };
    },
    async gauge(name: string): Promise<number> {
      const text = await (await fetch(`${server.url}/metrics`)).text();
      return Number(new RegExp(`^caproute_${name} (.+)$`, "m").exec(text)?.[1]);
    },
  };
}

async function expectShed(call: Promise<unknown>, words: RegExp): Promise<void> {
  expect(await failureOf(call)).toMatchObject({ reason: "OVERLOADED", message: expect.stringMatching(words) });
}

describe.for(["grpc", "connect"] as const)("over %s", (protocol) => {
  test("neither a token nor a namespace can take another's requests in flight, or its own renewals", async () => {
    const { server, home, away, holderIn, gauge } = await serve({ requestsInFlight: 8 }, protocol);
    const [greedy, second, third, last] = await Promise.all(range(4).map(() => holderIn(home)));
    const stranger = await holderIn(away);
    const { leaseId } = await greedy.grant("job:a");
    for (const _ of range(8)) stall(server, protocol, LEASE, greedy.token, 100);
    await expect.poll(() => gauge("requests_in_flight")).toBe(8);
    await expectShed(greedy.lease("job:a"), /^this token .* --requests-in-flight$/);
    await greedy.routing.renew({ leaseId });
    await greedy.routing.release({ leaseId });
    await Promise.all([second, last].map((holder) => holder.grant("job:a")));

    for (const { token } of [second, third]) stall(server, protocol, LEASE, token, 100);
    await expect.poll(() => gauge("requests_in_flight")).toBe(10);
    await expectShed(last.lease("job:a"), /^this namespace /);
    await stranger.grant("job:a");
  });

  test("stalled uploads take only their sender's bytes, and none without a good token", async () => {
    const { server, home, away, holderIn, gauge } = await serve({}, protocol);
    const size = 255 * KIB;
    for (const _ of range(8)) stall(server, protocol, LEASE, `cpr_${"a".repeat(43)}`, size);
    for (const _ of range(4)) stall(server, protocol, LEASE, ADMIN_TOKEN, size, home.namespace);
    await expect.poll(async () => Math.floor((await gauge("bytes_in_flight")) / size)).toBe(4);
    const adminIn = ({ namespace }: Fleet) => fleetOf(connect(server, { token: ADMIN_TOKEN, namespace, protocol }));
    await expectShed(adminIn(home).lease(`job:a${PADDING}`), /^this namespace .* --bytes-in-flight$/);
    await adminIn(away).grant(`job:a${PADDING}`);
    await (await holderIn(home)).grant(`job:a${PADDING}`);
  });

  test("waits take no bytes in flight, and only their token's share of the waiting calls", async () => {
    const { home, holderIn, gauge } = await serve({ waitingCalls: 8 }, protocol);
    const [greedy, modest] = [await holderIn(home), await holderIn(home)];
    const task = await dispatch(home);
    const waits = [];
    for (const n of range(8)) {
      waits.push(getTask(greedy, { ...task, taskId: task.taskId.padEnd(250 * KIB) }, 60n));
      await expect.poll(() => gauge("calls_waiting")).toBe(n + 1);
    }
    expect(await gauge("bytes_in_flight")).toBe(0);
    await expectShed(getTask(greedy, task, 60n), /^this token .* --waiting-calls$/);
    expect((await watch(modest)()).case).toBe("open");
    await succeed(home, task);
    await Promise.all(waits);
  });
});

test("a caller that drops its connection gives back all that it held", async () => {
  const { server, home, holderIn, gauge } = await serve({ waitingCalls: 2 }, "connect");
  const holder = await holderIn(home);
  const task = await dispatch(home);
  for (const _ of range(4)) {
    const headers = { authorization: `Bearer ${holder.token}`, "content-type": "application/json" };
    const wait = httpRequest(server.url + GET_TASK, { method: "POST", headers, agent: false });
    wait.on("error", () => undefined).end(JSON.stringify({ taskId: task.taskId, maxWait: "60s" }));
    await expect.poll(() => gauge("calls_waiting")).toBe(1);
    wait.destroy();
    await expect.poll(() => gauge("calls_waiting")).toBe(0);
  }
  expect(await gauge("requests_in_flight")).toBe(0);
});

test("a token that does not read its replies holds only its share of them", async () => {
  const { server, home, holderIn, gauge } = await serve({}, "grpc");
  const [deaf, modest] = [await holderIn(home), await holderIn(home)];
  const task = await dispatch(home, { input: { text: "a".repeat(100 * KIB) } });
  const request = toBinary(GetTaskRequestSchema, create(GetTaskRequestSchema, { taskId: task.taskId }));
  const answers = await Promise.all(
    range(20).map(async () => {
      const call = grpcCall(server, GET_TASK, { authorization: `Bearer ${deaf.token}` }, 1);
      return (await once(call.end(Buffer.concat([prefixOf(request.length), request])), "response"))[0];
    }),
  );
  const refusals = answers.flatMap((headers) => headers["grpc-message"] ?? []).map(decodeURIComponent);
  expect(refusals).toEqual(range(10).map(() => expect.stringMatching(/^this token .* unread replies/)));
  await expect.poll(() => gauge("requests_in_flight")).toBe(10);
  expect((await getTask(modest, task)).input).toEqual({ text: "a".repeat(100 * KIB) });
});

test("a full namespace refuses a rule, and the metrics show it", async () => {
  const { home, away, gauge } = await serve({ namespaceBytes: 100_000 }, "grpc");
  const put = ({ policy }: Fleet, name: string) =>
    policy.putRule({
      rule: {
        name,
        effect: Effect.ALLOW,
        principals: range(100).map((n) => `user:${n}`),
        capabilities: ["*"],
        groups: ["*"],
      },
    });
  await put(home, "first");
  expect((await failureOf(put(home, "second"))).reason).toBe("MEMORY_FULL");
  await put(away, "first");
  expect(await gauge('namespace_bytes{of="largest"}')).toBeGreaterThan(50_000);
  expect(await gauge('namespace_bytes{of="all"}')).toBeGreaterThan(100_000);
});

test("a compressed gRPC request is inflated, up to the size of a message", async () => {
  const { server, home, holderIn } = await serve({}, "grpc");
  const { token } = await holderIn(home);
  const { taskId } = await dispatch(home);
  async function refusalOf(size: number, encoding = "gzip"): Promise<string | undefined> {
    const body = gzipSync(
      toBinary(GetTaskRequestSchema, create(GetTaskRequestSchema, { taskId: taskId.padEnd(size) })),
    );
    const call = grpcCall(server, GET_TASK, { authorization: `Bearer ${token}`, "grpc-encoding": encoding });
    return (await once(call.end(Buffer.concat([prefixOf(body.length, 1), body])), "response"))[0]["grpc-status"];
  }
  expect([await refusalOf(200 * KIB), await refusalOf(300 * KIB), await refusalOf(0, "zip")]).toEqual([
    undefined,
    "8",
    "12",
  ]);
});

test("a stalled webhook takes only its connection's bytes", async () => {
  const { server, home, gauge } = await serve({}, "connect");
  const [greedy, modest] = await Promise.all(
    ["greedy", "modest"].map(async (name) => {
      const connection = { name, provider: Provider.GITHUB, secret: SECRET };
      return (await home.triggers.createConnection({ connection })).connection?.webhookPath ?? "";
    }),
  );
  stall(server, "connect", greedy, "", 2_000 * KIB);
  await expect.poll(() => gauge("bytes_in_flight")).toBe(SMALL_LIMITS.bytesInFlight);
  const statusAt = async (path: string) => (await post(server.url + path, { action: "opened", PADDING })).status;
  expect([await statusAt(greedy), await statusAt(modest)]).toEqual([503, 200]);
});
