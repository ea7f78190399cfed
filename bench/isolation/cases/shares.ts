import { ok } from "node:assert";
import { Code } from "@connectrpc/connect";
import { RoutingService } from "../../../src/gen/caproute/v1/routing_pb.js";
import { TaskService } from "../../../src/gen/caproute/v1/task_pb.js";
import { TokenService } from "../../../src/gen/caproute/v1/token_pb.js";
import { inParallel } from "../../in-parallel.js";
import { whole } from "../../report.js";
import { type Caller, unlessRefused } from "../caller.js";
import { A_DAY, type Case, listOf, longTexts } from "../case.js";

const { dispatch, getTask } = TaskService.method;

const NEARLY_4_MIB = 4_190_000;

async function endlessTask(caller: Caller): Promise<string> {
  const { task } = await caller.call(dispatch, { requiredCapabilities: ["job:a"], waitForAgent: true });
  return task?.taskId ?? "";
}

/** Opens waits, a wave at a time, until one is refused or `most` were sent. Returns how many it leaves open. */
async function park(caller: Caller, taskId: string, most: number, wave: number): Promise<number> {
  const wait = caller.encode(getTask, { taskId, maxWait: A_DAY });
  let [sent, ended] = [0, 0];
  let failure: unknown;
  function open(onSent: () => void): void {
    sent++;
    void unlessRefused(wait(onSent), Code.InvalidArgument)
      .catch((error: unknown) => (failure ??= error))
      .finally(() => ended++)
      .finally(onSent);
  }
  while (sent < most && ended === 0) {
    await Promise.all(listOf(Math.min(wave, most - sent), () => new Promise<void>(open)));
    // A wait that is let in says nothing, so a call behind the wave sets the pace.
    await unlessRefused(caller.call(TokenService.method.getCaller, {}));
  }
  if (failure) throw failure;
  return sent - ended;
}

export const paddedWaits: Case = {
  size: 10,
  unit: "calls of each size",
  async prepare(stage, size) {
    const caller = await stage.caller();
    const taskId = await endlessTask(caller);
    return async () => {
      let open = 0;
      // Ever smaller ones fill the room that the larger ones leave.
      for (let bytes = NEARLY_4_MIB; bytes > 4_096; bytes >>= 1) {
        open += await park(caller, taskId.padEnd(bytes), size, 1);
      }
      return `${open} left waiting`;
    };
  },
};

export const waitingCalls: Case = {
  size: 200_000,
  unit: "calls",
  async prepare(stage, size) {
    const caller = await stage.caller();
    const taskId = await endlessTask(caller);
    return async () => {
      const open = await park(caller, taskId, size, 200);
      ok(open > 0, "no call was let wait");
      return `${whole(open)} left waiting`;
    };
  },
};

export const largestMessages: Case = {
  size: 200,
  unit: "messages",
  async prepare(stage, size) {
    const caller = await stage.caller();
    const requiredCapabilities = ["job:a"];
    const valid = caller.encode(RoutingService.method.batchLease, {
      requests: longTexts(1_000, 4_096, "id").map((requestId) => ({ requiredCapabilities, requestId })),
    });
    // Nearly the most objects that a message may have. It is decoded before its input is found too large.
    const input = { texts: listOf(99_000, (n) => String(n).padEnd(38)) };
    const invalid = caller.encode(dispatch, { requiredCapabilities, input });
    return async () => {
      let answered = 0;
      await inParallel(size, 16, async (n) => {
        if (n % 2 === 1) await unlessRefused(invalid(), Code.InvalidArgument);
        else if (await unlessRefused(valid())) answered++;
      });
      ok(answered > 0, "every message was refused");
      return `${answered} answered, the rest refused`;
    };
  },
};
