// Does with the TypeScript SDK what sdks/python/tests/driver.py does with the Python one. See driving.ts.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgent, FinalError, RetryLaterError } from "caproute/agent";
import { createClient } from "caproute/client";

const [clients, agents, calls, gates] = [new Map(), new Map(), new Map(), new Set()];
const say = (message) => console.log(JSON.stringify(message));
const summary = ({ taskId, state, output = {}, error }) => ({ taskId, state, output, error });

async function perform(scope, steps, work) {
  const results = [];
  say({ scope, note: "started" });
  try {
    for (const [name, ...given] of steps) {
      if (name === "hold" || name === "ignoreCancel")
        while (!gates.has(scope)) {
          if (name === "hold") work.signal.throwIfAborted();
          await sleep(10);
        }
      else if (name === "reportUsed") work.reportUsed(...given);
      else if (name === "count") for (let n = 0; n < given[0]; n++) await work.emit({ n, padding: "x".repeat(100) });
      else if (name === "fail") throw new Error(...given);
      else if (name === "failFinally") throw new FinalError(...given);
      else if (name === "retryLater") throw new RetryLaterError("later", { retryAfterMs: given[0] });
      else if (name === "return") return given[0];
      else results.push((await work[name](...given)) ?? null);
    }
  } finally {
    if (work.signal.aborted) say({ scope, note: "cancelled" });
  }
  if (work.lease) return { leaseId: work.lease.leaseId };
  return { results, input: work.input, attempt: work.attempt, checkpoint: work.lastCheckpoint ?? null };
}

/** A token that is `{file, isAsync}` becomes a function, which gives what the file holds or does what it says. */
function withFunction(scope, options) {
  const { file, isAsync } = options.token ?? {};
  function give() {
    say({ scope: `${scope} token`, note: "asked" });
    const text = readFileSync(file, "utf8");
    if (text.startsWith("throw")) throw new Error(text);
    return text === "hang" ? new Promise(() => {}) : text === "vary" ? randomUUID() : text;
  }
  return file ? { ...options, token: isAsync ? async () => give() : give } : options;
}

const commandsIn = (scope, signal, client = clients.get(scope), agent = agents.get(scope)) => ({
  connect: (options) => void clients.set(scope, createClient({ protocol: "grpc", ...withFunction(scope, options) })),
  close: () => client.close(),
  async lease(wanted, options) {
    const { leaseId, outcome } = await client.lease(wanted, { signal, ...options });
    return { leaseId, outcome };
  },
  withLease: (wanted, steps, options) =>
    client.withLease(wanted, (holding) => perform(scope, steps, holding), { signal, ...options }),
  dispatch: async (wanted, input, options) => summary(await client.dispatch(wanted, input, { signal, ...options })),
  runTask: async (wanted, input, options) => summary(await client.runTask(wanted, input, { signal, ...options })),
  runTasks: (wanted, length) =>
    Promise.all(Array.from({ length }, async (_, n) => (await client.runTask(wanted, { n })).output.input.n)),
  async watchTask(taskId, options) {
    const updates = [];
    for await (const { cursor, event, task } of client.watchTask(taskId, { signal, ...options })) {
      if (event?.tell) say({ scope, note: "watched" });
      updates.push({ cursor, event, task: task && summary(task) });
    }
    return updates;
  },
  async watch(options, last) {
    const seen = [];
    let hasBegun = false;
    function onCursor(cursor) {
      if (!hasBegun) say({ scope, note: "begun" });
      hasBegun = true;
      seen.push({ cursor });
    }
    for await (const { cursor, kind, name } of client.watch({ signal, onCursor, ...options })) {
      seen.push({ cursor, kind, name });
      say({ scope, note: name });
      if (name === last) return seen;
    }
  },
  startAgent(options, patterns) {
    const made = createAgent({ protocol: "grpc", ...options });
    agents.set(scope, made);
    made.closed.catch(() => {});
    for (const [pattern, stated] of Object.entries(patterns)) {
      async function handle(task) {
        const output = await perform(scope, task.input[task.attempt === 1 ? "steps" : "later"] ?? [], task);
        return typeof output === "object" ? { pattern, ...output } : output;
      }
      made.capability(pattern, handle, { ...stated, probe: stated.probe && (() => gates.has(scope)) });
    }
    return made.start();
  },
  drop: (pattern) => void agent.drop(pattern),
  stop: () => agent.stop(),
  closed: () => agent.closed,
  open: () => void gates.add(scope),
  cancel: (id) => calls.get(id).abort(),
});

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, scope, command, given } = JSON.parse(line);
  const { signal } = calls.set(id, new AbortController()).get(id);
  try {
    say({ id, value: await commandsIn(scope, signal)[command](...given) });
  } catch ({ code, reason, message, metadata }) {
    say({ id, error: signal.aborted ? { reason: "CALL_CANCELLED" } : { code, reason, message, ...metadata } });
  }
});
