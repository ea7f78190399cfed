import { randomUUID } from "node:crypto";
import { SendMessageRequest, StreamResponse, Task } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { onTestFinished } from "vitest";
import { createAgent } from "../../src/sdk/agent/agent.js";

/** The official client, whose requests and answers are written as A2A's JSON. */
export async function openPeer(url: string, token?: string) {
  const client = await new ClientFactory().createFromUrl(url);
  const leaving = new AbortController();
  onTestFinished(() => leaving.abort());
  const options = { serviceParameters: token ? { Authorization: `Bearer ${token}` } : {}, signal: leaving.signal };
  const requestOf = (message, configuration = {}) =>
    SendMessageRequest.fromJSON({
      message: { messageId: randomUUID(), role: "ROLE_USER", parts: [{ text: "hello" }], ...message },
      configuration,
    });
  async function* inJson(stream) {
    for await (const update of stream) yield StreamResponse.toJSON(update);
  }
  return {
    leave: () => leaving.abort(),
    card: () => client.getAgentCard(options),
    send: async (message = {}, configuration = {}) =>
      Task.toJSON(await client.sendMessage(requestOf(message, configuration), options)),
    stream: (message = {}) => inJson(client.sendMessageStream(requestOf(message), options)),
    subscribe: (id) => inJson(client.resubscribeTask({ id, tenant: "" }, options)),
    get: async (id, tenant = "") => Task.toJSON(await client.getTask({ id, tenant }, options)),
    cancel: async (id) => Task.toJSON(await client.cancelTask({ id, tenant: "" }, options)),
    list: (filters = {}) =>
      client.listTasks({ tenant: "", contextId: "", status: 0, pageToken: "", ...filters }, options),
  };
}

export async function all(updates) {
  const seen = [];
  for await (const update of updates) seen.push(update);
  return seen;
}

/** Runs an agent until the test ends. Each capability is `[handler, options]`, and is described unless those say otherwise. */
export async function startAgent(connection, capabilities) {
  const agent = createAgent({ name: "worker", capacity: 4, drainTimeoutMs: 0, log() {}, ...connection });
  for (const [pattern, [handler, options = { description: `Does ${pattern}` }]] of Object.entries(capabilities))
    agent.capability(pattern, handler, options);
  await agent.start();
  onTestFinished(() => agent.stop());
}

/** `opened` gives an empty output, so a handler can return it. */
export function gate() {
  let open = () => {};
  const opened = new Promise((resolve) => {
    open = () => resolve({});
  });
  return { open, opened };
}
