import { fromJson, type JsonObject } from "@bufbuild/protobuf";
import { ValueSchema } from "@bufbuild/protobuf/wkt";
import { createClient } from "@connectrpc/connect";
import { expect } from "vitest";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { TaskService } from "../../src/gen/caproute/v1/task_pb.js";
import { openLink as openConnect } from "../../src/sdk/connect-link.js";
import { openLink as openGrpc } from "../../src/sdk/grpc-link.js";
import { connect } from "../support/clients.js";
import { dispatch, getTask, putWorker, succeed } from "../support/tasks.js";
import { expectInvalid, scenario } from "./scenario.js";

const { jsonDepth, payloadBytes } = DEFAULT_LIMITS;
const PROTOCOLS = ["grpc", "grpc-web", "connect", "json"] as const;

const nested = (depth: number): JsonObject => ({ a: depth === 1 ? 1 : nested(depth - 1) });
const sized = (bytes: number): JsonObject => ({ a: "x".repeat(bytes - '{"a":""}'.length) });

scenario.for(PROTOCOLS)("payloads at the limits come back as sent over %s", async (protocol, { fleet, server }) => {
  const clients = connect(server, { namespace: fleet.namespace, protocol });
  await putWorker(fleet);
  const awkward: JsonObject[] = [
    { $typeName: "google.protobuf.Struct", fields: { a: [null, 1.5, "\n\t__proto__"] } },
    { $typeName: "x", $unknown: [1], inner: { $typeName: "caproute.v1.Task" }, "": {} },
    { numbers: [2 ** 53 - 1, 1 - 2 ** 53, 1e20, -1e300, 0.1 + 0.2], text: "123456789012345678901234567890" },
  ];
  for (const input of [nested(jsonDepth), sized(payloadBytes), ...awkward]) {
    const task = await dispatch(clients, { input });
    await succeed(clients, task, input);
    const read = await getTask(clients, task);
    expect([read.input, read.output]).toEqual([input, input]);
  }
});

scenario.for(PROTOCOLS)("payloads past the limits are refused over %s", async (protocol, { fleet, server }) => {
  const clients = connect(server, { namespace: fleet.namespace, protocol });
  await putWorker(fleet);
  const task = await dispatch(clients);
  const refused: [JsonObject, string][] = [
    [nested(jsonDepth + 1), `over ${jsonDepth} deep`],
    [nested(300), `over ${jsonDepth} deep`],
    [sized(payloadBytes + 1), String(payloadBytes)],
    [{ a: ["\0"] }, "NUL"],
    [{ "\0": 1 }, "NUL"],
    [{ $typeName: "x", $note: "\0" }, "NUL"],
    [{ $typeName: "x", "\0": 1 }, "NUL"],
    [{ orders: [{ id: 2 ** 53 }] }, "put.orders[0].id is a whole number too large to carry exactly; send it as text"],
    [{ "order id": -(2 ** 64) }, 'put["order id"] is a whole number'],
  ];
  if (protocol !== "json") refused.push([{ a: Number.NaN }, "NaN"]);
  for (const [input, mention] of refused) {
    await expectInvalid(dispatch(clients, { input }), mention);
    await expectInvalid(succeed(clients, task, input), mention);
  }
});

scenario("the SDK's transports read the deepest payload", async ({ fleet, server, onTestFinished }) => {
  const input = nested(jsonDepth);
  const { taskId } = await dispatch(fleet, { input });
  const grpcUrl = new URL(`http://127.0.0.1:${server.grpcPort}`);
  for (const link of [openConnect(new URL(server.url), undefined), openGrpc(grpcUrl, undefined)]) {
    onTestFinished(() => link.close());
    const { task } = await createClient(TaskService, link).getTask({ namespace: fleet.namespace, taskId });
    expect(task?.input).toEqual(input);
  }
});

// The generated client would drop the key before sending it.
scenario.for([
  ["json", '{"requiredCapabilities":["job:a"],"input":{"a":{"__proto__":1}}}'],
  ["json", '{"requiredCapabilities":["job:a"],"input":{"\\u005f_proto__":1}}'],
  ["proto", Buffer.from("\x12\x05job:a\x8a\x01\x11\x0a\x0f\x0a\x09__proto__\x12\x02\x20\x01", "latin1")],
] as const)("the key __proto__ is refused in %s, not dropped", async ([format, body], { server }) => {
  const init = { method: "POST", body, headers: { "content-type": `application/${format}` } };
  const response = await fetch(`${server.url}/caproute.v1.TaskService/Dispatch`, init);
  expect(await response.json()).toMatchObject({
    code: "invalid_argument",
    message: expect.stringContaining("__proto__"),
  });
});

scenario.for([
  ["CreateSchedule", '{"schedule":{"input":{"a":{"__proto__":1}}}}'],
  ["CreateSubscription", '{"subscription":{"inputMapping":{"a":{"literal":{"__proto__":1}}}}}'],
  ["PutEventType", '{"eventType":{"samplePayload":{"__proto__":1}}}'],
])("the key __proto__ is refused in the payload within %s", async ([rpc, body], { server }) => {
  const init = { method: "POST", body, headers: { "content-type": "application/json" } };
  const response = await fetch(`${server.url}/caproute.v1.TriggerService/${rpc}`, init);
  expect(await response.json()).toMatchObject({ message: expect.stringContaining("__proto__") });
});

scenario.for(["9007199254740993", "1.5e18", "-123456789012345678901234567890"])(
  "%s in JSON text is refused, not rounded",
  async (number, { server }) => {
    const body = `{"requiredCapabilities":["job:a"],"input":{"ids":[1,${number}]}}`;
    const init = { method: "POST", body, headers: { "content-type": "application/json" } };
    const response = await fetch(`${server.url}/caproute.v1.TaskService/Dispatch`, init);
    expect(await response.json()).toMatchObject({
      code: "invalid_argument",
      message: expect.stringMatching(/^input\.ids\[1\] .* send it as text/),
    });
  },
);

scenario("a trigger's input and literals hold no large number either", async ({ fleet: { triggers } }) => {
  const input = { ids: [2 ** 60] };
  await expectInvalid(triggers.createSchedule({ schedule: { input } }), "schedule.input.ids[0] is a whole");
  const inputMapping = { fixed: { source: { case: "literal", value: fromJson(ValueSchema, input) } } } as const;
  await expectInvalid(triggers.createSubscription({ subscription: { inputMapping } }), '["fixed"].literal.ids[0]');
});

scenario("labels are checked whatever their keys are", async ({ fleet }) => {
  await expectInvalid(fleet.lease("job:a", { labels: { $typeName: "x", $note: "\0" } }), 'labels["$note"] holds a NUL');
});
