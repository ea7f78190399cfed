import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { type Address, type Clients, freshNamespace } from "../../test/support/clients.js";
import { allow } from "../../test/support/rules.js";
import { NAMESPACE } from "../workload.js";
import type { Stage } from "./stage.js";

const NAME = "bystander";
const REQUIREMENT = "action:stand-by";

/** The stranger is in another namespace, with its agent. The neighbour has another token of the case's own. */
export interface Orders {
  readonly address: Address;
  readonly neighbourAddress: Address;
  readonly tokens: Readonly<Record<"stranger" | "agent" | "neighbour", string>>;
  readonly requirement: string;
}

/** What the bystanders went through, together. */
export interface Experience {
  lost: number;
  errors: number;
  firstError?: string;
  slowestMs: number;
  slowest?: string;
}

export interface Bystanders {
  /** Resolves once each has asked for its lease. */
  start(): Promise<void>;
  stop(): Promise<Experience>;
}

async function settleIn(stage: Stage, namespace: string): Promise<{ clients: Clients; token: string }> {
  const clients = await freshNamespace(stage.server, { namespace, token: stage.adminToken });
  const agent = { name: NAME, capabilities: [REQUIREMENT], capacity: 1_000, acceptsTasks: true };
  await clients.agents.putAgent({ agent });
  // A case may take `allow-all` away.
  await allow(clients, NAME, [`service:${NAME}`], [REQUIREMENT], [NAME]);
  const { token } = await clients.tokens.createToken({ role: Role.CALLER, principal: `service:${NAME}` });
  return { clients, token };
}

/** Makes both namespaces, and what the bystanders need in them. */
export async function prepareBystanders(stage: Stage, ended: AbortSignal): Promise<Bystanders> {
  ended.throwIfAborted();
  const thread = new Worker(new URL("bystander-thread.js", import.meta.url));
  ended.addEventListener("abort", () => void thread.terminate());
  const [elsewhere, here] = [await settleIn(stage, "elsewhere"), await settleIn(stage, NAMESPACE)];
  const agent = await elsewhere.clients.tokens.createToken({ role: Role.AGENT, principal: `agent:${NAME}` });
  const tokens = { stranger: elsewhere.token, agent: agent.token, neighbour: here.token };

  async function ask<Answer>(message: Orders | "stop"): Promise<Answer> {
    thread.postMessage(message);
    const [answer] = await once(thread, "message", { signal: ended });
    return answer;
  }
  const addressOf = ({ url, grpcPort }: Address = stage.server): Address => ({ url, grpcPort });
  return {
    start: () =>
      ask({ address: addressOf(), neighbourAddress: addressOf(stage.servers[1]), tokens, requirement: REQUIREMENT }),
    stop: () => ask("stop"),
  };
}
