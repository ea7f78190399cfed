import { once } from "node:events";
import type { ServerResponse } from "node:http";
import type { Place } from "../shared/place.js";

/** Where the library's answer goes. */
export interface Outlet {
  /** Writes each part as it comes, and leaves the response open. */
  send(response: Response): Promise<void>;
  /** The library queues without bound, so whoever makes messages waits here until its client has caught up or left. */
  drained(signal: AbortSignal): Promise<void>;
}

export function outletOf(outgoing: ServerResponse, place: Place | undefined): Outlet {
  const countUnread = (): void => place?.sending(outgoing.destroyed ? 0 : outgoing.writableLength);
  outgoing.on("drain", countUnread);
  return {
    async send({ status, headers, body }) {
      // This server decides whether a connection is kept.
      outgoing.writeHead(status, Object.fromEntries([...headers].filter(([name]) => name !== "connection")));
      if (headers.get("content-type") === "text/event-stream") outgoing.flushHeaders();
      for await (const chunk of body ?? []) {
        if (outgoing.destroyed) return;
        outgoing.write(chunk);
        countUnread();
      }
    },
    async drained(signal) {
      if (outgoing.writableNeedDrain) await once(outgoing, "drain", { signal }).catch(() => {});
    },
  };
}
