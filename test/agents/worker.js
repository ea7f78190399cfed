// An agent process, whose argument is its options as JSON. It prints what each handler does, which the input chooses.
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { createAgent, RetryLaterError } from "caproute/agent";

const { broken, ...options } = JSON.parse(process.argv[2]);
const agent = createAgent({ group: "workers", version: "1.0.0", ...options });
const released = once(process.stdin, "data");
process.stdin.unref();

async function work({ input, attempt, signal, delegate }) {
  if (broken) throw new Error("this instance is broken");
  if (input.limited && attempt === 1) throw new RetryLaterError("429", { retryAfterMs: input.limited });
  if (input.blockMs) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, input.blockMs);
  // Held until a line comes on stdin, or until the signal if it has a time to wind down.
  const stopped = input.windDownMs ? [once(signal, "abort").then(() => setTimeout(input.windDownMs))] : [];
  await (input.hold && attempt === 1 ? Promise.race([released, ...stopped]) : setTimeout(input.ms ?? 0));
  if (input.delegateTo) await delegate("job:work", {}, { agent: input.delegateTo });
}

agent.capability("job:work", async (task) => {
  const { id, leaseId, attempt, signal } = task;
  const by = agent.name;
  const say = (event) => console.log(event, JSON.stringify({ event, id, leaseId, by, attempt, time: Date.now() }));
  const onAbort = () => say("aborted");
  say("started");
  signal.addEventListener("abort", onAbort);
  await work(task).finally(() => signal.removeEventListener("abort", onAbort));
  say("finished");
  return { by, attempt };
});

await agent.start();
console.log("ready");
