import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";
import { expect, onTestFinished, test } from "vitest";
import { startCli } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";
import { startTestServer } from "../support/server.js";
import { all, openPeer } from "./peer.js";

/** An agent on the official SDK. It asks a question first, and then streams the answer's parts back. */
async function startBooker(contexts) {
  const app = express();
  const listener = app.listen(0, "127.0.0.1");
  await once(listener, "listening");
  onTestFinished(() => void listener.close().closeAllConnections());
  const url = `http://127.0.0.1:${listener.address().port}`;
  const card = AgentCard.fromJSON({
    name: "booker",
    supportedInterfaces: [{ url: `${url}/rpc`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: { streaming: true },
    skills: [{ id: "bookTrip", name: "Book", description: "Books a trip" }],
  });
  async function execute({ taskId, contextId, task, userMessage }, bus) {
    contexts.add(contextId);
    const end = (status) => AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status }));
    bus.publish(AgentEvent.task(Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_WORKING" } })));
    const message = { messageId: "q", role: "ROLE_AGENT", parts: [{ text: "Where to?" }] };
    if (!task) return bus.publish(end({ state: "TASK_STATE_INPUT_REQUIRED", message }));
    for (const [at, part] of Message.toJSON(userMessage).parts.entries()) {
      const update = { taskId, contextId, artifact: { artifactId: "ticket", parts: [part] }, append: at > 0 };
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
    }
    bus.publish(end({ state: "TASK_STATE_COMPLETED" }));
  }
  const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), { execute, cancelTask() {} });
  app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
  app.use("/rpc", jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
  return url;
}

test("a stock client holds a conversation with an unchanged agent behind a bridge", async () => {
  const contexts = new Set();
  const [server, url] = await Promise.all([startTestServer(), startBooker(contexts)]);
  onTestFinished(() => server.close());
  const file = join(scratchDirectory(), "token");
  writeFileSync(file, "first");
  const env = { CAPROUTE_SERVER: server.url, CAPROUTE_TOKEN_FILE: file };
  const bridge = startCli(["bridge", "a2a", url, "--group", "booker"], { env });
  onTestFinished(() => bridge.kill());
  await expect.poll(async () => (await (await openPeer(server.url)).card()).skills).toMatchObject([{ id: "bookTrip" }]);

  const peer = await openPeer(server.url);
  const { id, contextId, status } = await peer.send();
  expect(status).toMatchObject({
    state: "TASK_STATE_INPUT_REQUIRED",
    message: { taskId: id, parts: [{ text: "Where to?" }] },
  });
  writeFileSync(file, "second");
  const parts = [{ text: "Oslo" }, { data: { seats: 2 } }];
  const updates = await all(peer.stream({ taskId: id, parts }));
  expect(updates.flatMap(({ artifactUpdate }) => artifactUpdate?.artifact.parts ?? [])).toEqual(parts);
  expect(await peer.get(id)).toMatchObject({
    status: { state: "TASK_STATE_COMPLETED" },
    artifacts: [{ artifactId: "ticket", parts }],
  });
  await peer.send({ contextId });
  expect(contexts.size).toBe(1);
  expect((await bridge.kill()).stderr).toContain("set CAPROUTE_BRIDGE_KEY");
});
