import { create, fromJson, type JsonObject, merge } from "@bufbuild/protobuf";
import { ValueSchema } from "@bufbuild/protobuf/wkt";
import { expect, onTestFinished, test } from "vitest";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { ApplyFleetRequestSchema, ChangeAction } from "../../src/gen/caproute/v1/admin_pb.js";
import { connect } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer } from "../support/server.js";
import { cancel, dispatch, getTask, putWorker } from "../support/tasks.js";
import { freshSource, OPENED, post } from "../support/webhooks.js";
import { createSchedule, fire } from "./firings.js";

const nested = (depth: number): JsonObject => ({ a: depth === 1 ? 1 : nested(depth - 1) });

test.runIf(requiresPostgres())(
  "what was stored under a greater depth is still read, retried, fired and applied",
  async () => {
    const input = nested(DEFAULT_LIMITS.jsonDepth + 12);
    const before = await startTestServer({ limits: { jsonDepth: 64 } });
    const source = await freshSource(before);
    await putWorker(fleetOf(source), "w", { capacity: 9 });
    await source.subscribe({
      inputMapping: { a: { source: { case: "literal", value: fromJson(ValueSchema, input) } } },
    });
    const scheduleId = await createSchedule(source, { input });
    const task = await cancel(source, await dispatch(source, { input }));
    await before.close();

    const server = await startTestServer({ databaseUrl: before.databaseUrl });
    onTestFinished(server.close);
    const clients = connect(server, { namespace: source.namespace });
    const { task: retry = task } = await clients.tasks.retryTask({ taskId: task.taskId });
    expect((await getTask(clients, retry)).input).toEqual(input);
    expect((await post(server.url + source.path, OPENED)).status).toBe(200);
    const [delivery] = (await clients.triggers.listDeliveries({})).deliveries;
    expect((await clients.tasks.getTask({ taskId: delivery?.taskId })).task?.input).toEqual({ a: input });
    expect((await clients.tasks.getTask(await fire(server, clients, scheduleId))).task?.input).toEqual(input);

    const file = create(ApplyFleetRequestSchema);
    for await (const { fleet } of clients.admin.exportFleet({})) if (fleet) merge(ApplyFleetRequestSchema, file, fleet);
    const { changes } = await clients.admin.applyFleet(file);
    expect(changes.filter(({ action }) => action !== ChangeAction.UNCHANGED)).toEqual([]);
    const schedules = file.schedules.map((schedule) => ({ ...schedule, input: { ...input, more: 1 } }));
    await expect(clients.admin.applyFleet({ schedules })).rejects.toThrow("schedules[0].input is nested over");
  },
);
