// An agent process. It prints each task that it starts, and a task with `hold` waits for a line on stdin.
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { createAgent } from "caproute/agent";

const [name, capacity] = process.argv.slice(2);
const agent = createAgent({ group: "workers", name, version: "1.0.0", capacity: Number(capacity) });
const released = once(process.stdin, "data");
process.stdin.unref();

agent.capability("job:work", async ({ id, input, attempt }) => {
  console.log(`started ${id}`);
  await (input.hold ? released : setTimeout(input.ms ?? 0));
  console.log(`finished ${id}`);
  return { by: name, attempt };
});

await agent.start();
console.log("ready");
