import type { Transport } from "@connectrpc/connect";
import { type LeaseCalls, leaseCalls } from "./lease-calls.js";
import { type ClientOptions, type Settings, settingsOf } from "./options.js";
import { replicaTransport } from "./replicas.js";
import { type Services, serviceClients } from "./services.js";
import { type TaskCalls, taskCalls } from "./task-calls.js";
import { tokenSource } from "./token-source.js";
import { type WatchChanges, watchChangesOver } from "./watch-changes.js";
import { type WatchTask, watchTaskOver } from "./watch-task.js";
import { type WithLease, withLeaseOver } from "./with-lease.js";
import { withToken } from "./with-token.js";

export interface CaprouteClient extends Services, LeaseCalls, TaskCalls {
  readonly withLease: WithLease;
  readonly watch: WatchChanges;
  readonly watchTask: WatchTask;
  /** Ends the connections. Calls in flight fail, and work that still runs loses its lease. */
  close(): void;
}

/** A client, and what it is built on. */
export interface Connection {
  readonly client: CaprouteClient;
  readonly replicas: Transport;
  readonly settings: Settings;
  readonly closing: AbortSignal;
}

export function connect(options: ClientOptions): Connection {
  const settings = settingsOf(options);
  const closer = new AbortController();
  const closing = closer.signal;
  const direct = replicaTransport(settings, closing);
  const replicas = settings.token ? withToken(direct, tokenSource(settings.token, settings, closing)) : direct;
  const calls = leaseCalls(replicas, settings, closing);
  const services = serviceClients(replicas, settings, closing);
  const client = {
    ...services,
    ...taskCalls(replicas, services.tasks, settings, closing),
    ...calls,
    withLease: withLeaseOver(calls, settings, closing),
    watch: watchChangesOver(replicas, settings, closing),
    watchTask: watchTaskOver(replicas, settings, closing),
    close: () => closer.abort(),
  };
  return { client, replicas, settings, closing };
}
