// Ends an agent and a client in the midst of their work, and prints what is left to keep the process alive.
import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { createAgent } from "caproute/agent";
import { createClient } from "caproute/client";

const [protocol, url, namespace] = process.argv.slice(2);
const connection = { protocol, url, namespace };
const client = createClient(connection);
const agent = createAgent({ ...connection, group: "leaver", capacity: 3, drainTimeoutMs: 100, log() {} });

const events = new EventTarget();
const begun = Promise.all([once(events, "task"), once(events, "lease")]);
function hold(kind, signal) {
  events.dispatchEvent(new Event(kind));
  return once(signal, "abort");
}

agent.capability("job:quick", () => ({}), { probe: () => true, probeIntervalMs: 600_000 });
agent.capability("job:held", ({ signal }) => hold("task", signal));
await agent.start();
await client.runTask("job:quick");
const calls = Promise.allSettled([
  client.lease("job:nobody", { maxWaitMs: 600_000, waitForAgent: true }),
  client.runTask("job:held", {}, { maxAttempts: 2 }),
  client.withLease("job:quick", ({ signal }) => hold("lease", signal), { ttlMs: 600_000 }),
]);
await begun;

await agent.stop();
client.close();
const reasons = (await calls).map(({ reason }) => reason?.reason);
await setImmediate();
console.log(JSON.stringify({ reasons, timers: process.getActiveResourcesInfo().filter((kind) => kind === "Timeout") }));
