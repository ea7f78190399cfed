// The starter agents speak the assignment stream through the SDK's client, as any agent may. They do not register as
// `createAgent` does: a registered agent has one process, returns when it is deleted, and cannot be put or pruned.
// So every replica answers for them, and the first result stands.
import type { Transport } from "@connectrpc/connect";
import type { Logger } from "pino";
import { DEFAULT_NAMESPACE } from "../api/namespace.js";
import { STARTER_NAMES, STARTER_VERSION } from "../control/fleet/first-start.js";
import type { Engine } from "../engine/engine.js";
import type { Assignment } from "../gen/caproute/v1/task_pb.js";
import { onAbort } from "../sdk/abort.js";
import { type Bell, createBell } from "../sdk/agent/bell.js";
import { hasReason, isFault } from "../sdk/error.js";
import { backoffMs } from "../sdk/retry.js";
import { type Services, serviceClients } from "../sdk/services.js";
import type { Database } from "../store/database.js";
import { AgentEntity } from "../store/entities/agents.js";

/** No call is retried, because a new stream replays what is still to be answered. */
const CALLS = { headers: new Headers(), namespace: DEFAULT_NAMESPACE, timeoutMs: 10_000, retryMs: 0 };

interface Starter {
  readonly agentName: string;
  readonly client: Services;
  readonly log: Logger;
  readonly signal: AbortSignal;
  /** Rings when the agent is put as a starter. */
  readonly bell: Bell;
}

async function echo({ client, log }: Starter, { leaseId, input = {} }: Assignment): Promise<void> {
  try {
    await client.tasks.completeTask({ leaseId, result: { case: "output", value: input } });
  } catch (err) {
    if (isFault(err)) throw err;
    if (!hasReason(err, "LEASE_ENDED")) log.warn({ err }, "a starter agent's result was refused");
  }
}

/** Returns once the agent has been put with another version. */
async function listen(starter: Starter, onOpen: () => void): Promise<void> {
  const { agentName, client, signal } = starter;
  const stream = new AbortController();
  const unwatch = onAbort(signal, () => stream.abort());
  try {
    for await (const { event } of client.tasks.watchAssignments({ agentName }, { signal: stream.signal })) {
      if (event.case === "open") onOpen();
      if (event.case !== "assignment") continue;
      const { agent } = await client.agents.getAgent({ agentName });
      if (agent?.version !== STARTER_VERSION) return;
      await echo(starter, event.value);
    }
  } finally {
    unwatch();
    stream.abort();
  }
}

/** Returns when the agent is deleted or becomes the operator's own, or the replica stops. */
async function keepListening(starter: Starter, onTried: () => void): Promise<void> {
  const { agentName: agent, signal, log, bell } = starter;
  let failures = 0;
  while (!signal.aborted) {
    try {
      return await listen(starter, () => {
        failures = 0;
        onTried();
      });
    } catch (err) {
      if (signal.aborted || hasReason(err, "SHUTTING_DOWN")) return;
      if (!isFault(err)) return log.info({ agent }, "a starter agent was deleted or replaced, and no longer answers");
      if (failures === 0) log.warn({ err }, "a starter agent lost its assignment stream; opening another");
    } finally {
      onTried();
    }
    await bell.rest(backoffMs(failures++));
  }
}

async function run(starter: Starter, isStored: boolean, onTried: () => void): Promise<void> {
  if (isStored) await keepListening(starter, onTried);
  onTried();
  for (await starter.bell.rest(); !starter.signal.aborted; await starter.bell.rest())
    await keepListening(starter, onTried);
}

/** Resolves, with what stops them, when the starter agents that the database has are listening. */
export async function startStarters(
  { database, events, log }: { database: Database; events: Engine["events"]; log: Logger },
  transport: Transport,
): Promise<() => Promise<void>> {
  // Asking the API would load the namespace at every start, also where there are no starter agents.
  const where = { namespace: DEFAULT_NAMESPACE, name: { $in: STARTER_NAMES }, version: STARTER_VERSION };
  const stored = (await database.orm.em.fork().find(AgentEntity, where)).map(({ name }) => name);
  const stop = new AbortController();
  const { signal } = stop;
  const client = serviceClients(transport, CALLS, signal);
  const bells = new Map(STARTER_NAMES.map((name) => [name, createBell(signal)]));
  events.on("changed", (namespace, changes = []) => {
    if (namespace !== DEFAULT_NAMESPACE) return;
    for (const { table, key, row } of changes)
      if (table === "agent" && row?.version === STARTER_VERSION) bells.get(key)?.ring();
  });
  const running: Promise<void>[] = [];
  for (const [agentName, bell] of bells)
    await new Promise<void>((onTried) =>
      running.push(run({ agentName, client, log, signal, bell }, stored.includes(agentName), onTried)),
    );
  return async () => {
    stop.abort();
    await Promise.all(running);
  };
}
