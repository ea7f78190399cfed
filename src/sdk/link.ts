import type { Transport } from "@connectrpc/connect";

/** The way to one replica, over one protocol. */
export interface Link extends Transport {
  /** Makes later calls connect afresh, because a silent connection looks like a healthy one. Calls in flight go on. */
  reconnect(): void;
  /** Ends the connections and the calls on them. */
  close(): void;
}

/** How long a connection may be quiet before it is probed. */
export const KEEPALIVE_MS = 5_000;
