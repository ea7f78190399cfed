import { randomBytes } from "node:crypto";
import { fromBinary } from "@bufbuild/protobuf";
import {
  DispatchRequestSchema,
  DispatchResponseSchema,
  TaskService,
  TaskState,
} from "../src/gen/caproute/v1/task_pb.js";
import { freshNamespace } from "../test/support/clients.js";
import { startPostgres } from "../test/support/postgres.js";
import { startServerProcess } from "../test/support/process.js";
import type { Measure } from "./contestant.js";
import { frame, openChannel } from "./grpc-channel.js";
import { memoryOf, PROBE_ARGS } from "./probed-server.js";
import { whole } from "./report.js";

const TASKS = 10_000;
const INPUT_KIB = 100;
const CALLERS = 8;

/** What a long queue of large tasks adds to a server that has just started. */
export const queueMemory: Measure = async (_schedule, defer) => {
  const postgres = await startPostgres();
  defer(() => postgres.close());
  const server = await startServerProcess({
    databaseUrl: await postgres.createDatabase(),
    nodeArgs: PROBE_ARGS,
  });
  defer(() => server.kill("SIGTERM"));
  const { namespace } = await freshNamespace(server);
  const channel = openChannel(server.grpcPort);
  defer(() => channel.close());
  const input = { text: randomBytes(INPUT_KIB * 512).toString("hex") };
  const request = frame(DispatchRequestSchema, {
    namespace,
    requiredCapabilities: ["job:a"],
    waitForAgent: true,
    input,
  });

  const before = await memoryOf(server, "before");
  const callers = Array.from({ length: CALLERS }, async () => {
    for (let sent = 0; sent < TASKS / CALLERS; sent++) {
      const { task } = fromBinary(DispatchResponseSchema, await channel.call(TaskService.method.dispatch, request));
      if (task?.state !== TaskState.QUEUED) throw new Error(`a task was not queued: ${task?.error}`);
    }
  });
  await Promise.all(callers);
  const after = await memoryOf(server, "after");
  return [
    `Memory added by ${whole(TASKS)} queued tasks of ${INPUT_KIB} KiB, after collection (target: under 100 MB)`,
    "",
    ...(["rss", "heapUsed", "external"] as const).map((part) => {
      const [from, to, added] = [before[part], after[part], after[part] - before[part]].map((n) => whole(n / 1e6));
      return `${part}: ${added} MB (${from} to ${to})`;
    }),
  ];
};
