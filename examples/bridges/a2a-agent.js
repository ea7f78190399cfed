// An A2A agent that streams a poem, line by line. It knows nothing of caproute.
// node a2a-agent.js [PORT]
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { AGENT_CARD_PATH, AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";

const app = express();
const listener = app.listen(Number(process.argv[2] ?? 9001), "127.0.0.1");
await once(listener, "listening");
const url = `http://127.0.0.1:${listener.address().port}`;

const card = AgentCard.fromJSON({
  name: "Poet",
  description: "Writes short poems.",
  version: "1.0.0",
  supportedInterfaces: [{ url: `${url}/a2a`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  capabilities: { streaming: true },
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "poem", name: "Poem", description: "Writes a poem about a subject.", tags: ["writing"] }],
});

/** The context of each task that is running. */
const running = new Map();

function end(taskId, bus, state) {
  const update = { taskId, contextId: running.get(taskId), status: { state } };
  if (running.delete(taskId)) bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON(update)));
  bus.finished();
}

const poet = {
  async execute({ taskId, contextId, userMessage }, bus) {
    running.set(taskId, contextId);
    bus.publish(AgentEvent.task(Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_WORKING" } })));
    const lines = [
      `I sing of ${userMessage.parts[0]?.content?.value},\n`,
      "a line at a time,\n",
      "and end on a rhyme.\n",
    ];
    for (const [at, text] of lines.entries()) {
      await sleep(200);
      if (!running.has(taskId)) return;
      const artifact = { artifactId: "poem", parts: [{ text }] };
      const update = { taskId, contextId, artifact, append: at > 0, lastChunk: at === lines.length - 1 };
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
    }
    end(taskId, bus, "TASK_STATE_COMPLETED");
  },
  cancelTask: async (taskId, bus) => end(taskId, bus, "TASK_STATE_CANCELED"),
};

const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), poet);
app.use(`/${AGENT_CARD_PATH}`, agentCardHandler({ agentCardProvider: requestHandler }));
app.use("/a2a", jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
console.log(`the poet is at ${url}`);
