import type { DescMethod, JsonObject, JsonValue } from "@bufbuild/protobuf";
import { expect } from "vitest";
import { SERVICES } from "../../src/sdk/contract.js";
import { ADMIN_TOKEN } from "../authority/tokens-support.js";
import type { Address } from "../support/clients.js";
import { NAMESPACE, type Read } from "./release.js";

async function ask({ url }: Address, rpc: string, request: JsonObject): Promise<Read> {
  const reply = await fetch(`${url}/caproute.v1.${rpc}`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${ADMIN_TOKEN}` },
    body: JSON.stringify({ namespace: NAMESPACE, ...request }),
  });
  const response = (await reply.json()) as JsonObject;
  if (!reply.ok) throw new Error(`${rpc} failed: ${JSON.stringify(response)}`);
  return { rpc, request, response };
}

/** A first read withdraws the calls of the replica that took the dump. */
function settle(server: Address): Promise<unknown> {
  const waitingCalls = async (): Promise<unknown> =>
    ((await ask(server, "RoutingService/ListWaiters", {})).response.waiters as JsonObject[]).filter(
      ({ taskId }) => !taskId,
    );
  return expect.poll(waitingCalls).toEqual([]);
}

/** Everything that the API shows of the stored data. */
export async function readAll(server: Address): Promise<Read[]> {
  await settle(server);
  const methods: DescMethod[] = Object.values(SERVICES).flatMap((service) => service.methods);
  // Most event types come with the build, and not from the database.
  const lists = methods.filter(({ name }) => /^(List(?!EventTypes)|GetRoster|GetDrift)/.test(name));
  const reads = [await ask(server, "TriggerService/GetEventType", { eventTypeName: "order.paid" })];
  reads.push(await ask(server, "CatalogService/ResolveAgent", { principal: "user:a" }));
  for (const { parent, name } of lists) reads.push(await ask(server, `${parent.name}/${name}`, { pageSize: 1_000 }));
  const tasks = reads.find(({ rpc }) => rpc.endsWith("/ListTasks"))?.response.tasks as { taskId: string }[];
  for (const { taskId } of tasks) reads.push(await ask(server, "TaskService/GetTask", { taskId }));
  return reads;
}

/** Sentences that are made when they are read, which a later version may word better. */
function isWording(key: string, holder: JsonObject): boolean {
  const live = "waiterId" in holder || "routability" in holder || holder.state === "TASK_STATE_QUEUED";
  return key === "message" || key === "blockedReason" || (key === "routingReason" && live);
}

/** What two readings of one dump agree on. That leaves out the times of what a start brings about. */
export function common<Value>(first: Value, second: Value): Value {
  if (Array.isArray(first)) return first.map((inner, at) => common(inner, (second as JsonValue[])[at])) as Value;
  if (typeof first !== "object" || first === null) return (first === second ? first : undefined) as Value;
  const kept = Object.entries(first).filter(([key]) => !isWording(key, first as JsonObject));
  return Object.fromEntries(kept.map(([key, inner]) => [key, common(inner, (second as JsonObject)[key])])) as Value;
}

/** Every answer holds all that it held in the release. It may have gained fields. */
export async function expectAnswers(server: Address, reads: readonly Read[]): Promise<void> {
  await settle(server);
  for (const { rpc, request, response } of reads)
    expect((await ask(server, rpc, request)).response, rpc).toMatchObject(response);
}
