import { promisify } from "node:util";
import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { LegacyA2AService, legacyGrpcService } from "@a2a-js/sdk/compat/v0_3/server/grpc";
import { AgentEvent, type AgentExecutor, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { jsonRpcHandler, restHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import { A2AService, grpcService } from "@a2a-js/sdk/server/grpc";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import express, { type RequestHandler } from "express";
import { onTestFinished } from "vitest";
import { freePort } from "../support/ports.js";
import { listening } from "./stage.js";

export interface AgentShape {
  readonly binding?: string;
  readonly version?: string;
  readonly streaming?: boolean;
  readonly tenant?: string;
}

/** The official server, whose executor does what the message's text says. */
export async function a2aServer({ binding = "JSONRPC", version = "1.0", streaming = true, tenant }: AgentShape = {}) {
  const heard: { message: Message; contextId: string; taskId: string; tenant?: string; headers: object }[] = [];
  const cancelled: string[] = [];
  const waiting = new Map<string, (state: string) => void>();

  const executor: AgentExecutor = {
    async execute({ taskId, contextId, userMessage: message, task, context }, bus) {
      heard.push({
        message,
        contextId,
        taskId,
        tenant: context.tenant,
        headers: context.state.get("headers") as object,
      });
      const text = String(message.parts[0]?.content?.value);
      const saying = (words: string) => ({ messageId: words, role: "ROLE_AGENT", contextId, parts: [{ text: words }] });
      const status = (state: string, words?: string) => {
        const value = { state: `TASK_STATE_${state}`, message: words && saying(words) };
        bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status: value })));
      };
      const piece = (words: string, append: boolean) => {
        const update = { taskId, contextId, append, artifact: { artifactId: "a", parts: [{ text: words }] } };
        bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
      };
      if (text === "chat") return bus.publish(AgentEvent.message(Message.fromJSON(saying("hello"))));
      bus.publish(AgentEvent.task(task ?? Task.fromJSON({ id: taskId, contextId, status: { state: 1 } })));
      status("WORKING", "thinking");
      if (/^[A-Z_]+$/.test(text)) return status(text, "which one?");
      piece("you said ", false);
      const state = text === "wait" ? await new Promise<string>((end) => waiting.set(taskId, end)) : "COMPLETED";
      if (state === "COMPLETED") piece(text === "huge" ? "x".repeat(300_000) : text, true);
      status(state);
    },
    async cancelTask(taskId) {
      cancelled.push(taskId);
      waiting.get(taskId)?.("CANCELED");
    },
  };

  const app = express();
  const http = await listening(app);
  const isGrpc = binding === "GRPC";
  const url = isGrpc ? `127.0.0.1:${await freePort()}` : `${http.url}/a2a`;
  const skills = [{ id: "sayBack", name: "Say back", description: "Repeats it" }];
  const common = { name: "Echo", version: "3", capabilities: { streaming }, skills };
  const modern = {
    ...common,
    supportedInterfaces: [{ url, protocolBinding: binding, protocolVersion: version, tenant }],
  };
  const card = version === "1.0" ? modern : { ...common, url, preferredTransport: binding, protocolVersion: "0.3.0" };
  const requestHandler = new DefaultRequestHandler(AgentCard.fromJSON(modern), new InMemoryTaskStore(), executor);
  const options = {
    requestHandler,
    userBuilder: UserBuilder.noAuthentication,
    legacyCompat: { enabled: version !== "1.0" },
  };
  /** A test puts something in front of the agent here. */
  const front: { handler?: RequestHandler } = {};

  app.use("/a2a", (request, response, next) => (front.handler ? front.handler(request, response, next) : next()));
  app.get("/.well-known/agent-card.json", (_, response) => void response.json(card));
  app.use("/a2a", binding === "JSONRPC" ? jsonRpcHandler(options) : restHandler(options));
  let server: Server | undefined;
  const grpc = {
    async start() {
      server = new Server();
      if (version === "1.0") server.addService(A2AService, grpcService(options));
      else server.addService(LegacyA2AService, legacyGrpcService(options));
      await promisify(server.bindAsync.bind(server))(url, ServerCredentials.createInsecure());
    },
    stop: () => server?.forceShutdown(),
  };
  onTestFinished(grpc.stop);
  if (isGrpc) await grpc.start();
  const origin = isGrpc ? `http://${url}` : http.url;
  return { ...http, origin, grpc, card, skills, front, heard, cancelled, waiting };
}
