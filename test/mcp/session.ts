import { randomUUID } from "node:crypto";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { sign } from "@octokit/webhooks-methods";
import { onTestFinished } from "vitest";
import type { Approval } from "../../src/gen/caproute/v1/approval_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { issue } from "../authority/tokens-support.js";
import type { Address } from "../support/clients.js";
import type { Fleet } from "../support/fleet.js";

export const SECRET = "the-signing-secret-of-a-test-connection";

export interface Asked {
  readonly approval: { approval_id: string; state: string; summary: string[]; next_times: string[]; result?: object };
}

/** The official client, connected with one token. */
export async function openSession(
  server: Address,
  token?: string,
  options?: ConstructorParameters<typeof Client>[1],
  query = "",
) {
  const client = new Client({ name: "test", version: "1" }, options);
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`/mcp${query}`, server.url), { requestInit: { headers } }),
  );
  onTestFinished(() => client.close());

  /** A tool's result. Throws its text if it is an error. */
  async function call<Result = Record<string, unknown>>(name: string, values: object = {}): Promise<Result> {
    const result = await client.callTool({ name, arguments: { ...values } });
    if (result.isError) throw new Error(result.content.map((part) => (part.type === "text" ? part.text : "")).join());
    return result.structuredContent as Result;
  }
  const ask = async (name: string, values: object) => (await call<Asked>(name, values)).approval;
  return { client, call, ask };
}

/** A builder token of a group, and its session. */
export async function openBuilder(server: Address, admin: Fleet, group: string) {
  const holder = await issue(server, admin, { role: Role.AGENT, principal: `agent:${group}`, builder: true });
  const session = await openSession(server, holder.token);
  return {
    ...session,
    holder,
    approved: async (name: string, values: object) => approve(admin, await session.ask(name, values)),
  };
}

export async function approve(admin: Fleet, { approval_id }: Asked["approval"]): Promise<Approval> {
  const { approval } = await admin.approvals.decideApproval({ approvalId: approval_id, approve: true });
  if (!approval) throw new Error("DecideApproval returned no approval");
  return approval;
}

/** Creates a GitHub connection, and returns a function that posts a signed `issues` event to it. */
export async function connectGithub(server: Address, admin: Fleet, name: string, allowedPrincipals: string[]) {
  const { connection } = await admin.triggers.createConnection({
    connection: { name, provider: Provider.GITHUB, secret: SECRET, allowedPrincipals },
  });
  return async (payload: object | string, through: Address = server): Promise<void> => {
    const body = typeof payload === "string" ? payload : JSON.stringify(payload);
    const headers = {
      "content-type": "application/json",
      "x-github-event": "issues",
      "x-github-delivery": randomUUID(),
      "x-hub-signature-256": await sign(SECRET, body),
    };
    const response = await fetch(through.url + connection?.webhookPath, { method: "POST", headers, body });
    const text = await response.text();
    if (!response.ok) throw new Error(`the webhook answered ${response.status}: ${text}`);
  };
}
