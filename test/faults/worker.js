// An agent process, whose argument is its options as JSON. It prints when each handler starts and ends.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgent } from "caproute/agent";

const agent = createAgent(JSON.parse(process.argv[2]));
const say = (fields) => console.log(JSON.stringify({ ...fields, time: Number(process.hrtime.bigint()) / 1e6 }));

agent.capability("task:work", async ({ id: taskId, leaseId, attempt, input, signal }) => {
  const run = randomUUID();
  const { ms, ignoresSignal = false, failures = 0 } = input;
  let returned = false;
  say({ run, taskId, leaseId, attempt, ignoresSignal });
  try {
    await sleep(ms, undefined, ignoresSignal ? {} : { signal });
    if (attempt <= failures) throw new Error("this attempt was told to fail");
    returned = true;
    return { run };
  } finally {
    say({ run, returned });
  }
});

await agent.start();
console.log("ready");
