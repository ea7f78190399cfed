import type { ServerResponse } from "node:http";
import type { Site } from "../shared/site.js";
import type { Route } from "./route.js";

function answer(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "content-type": "text/plain", "cache-control": "no-store" }).end(`${text}\n`);
}

function whyNotReady(site: Site): string {
  if (site.pipeline.draining) return "shutting down";
  return site.diskIsFull() ? "the database's disk is full" : "the database is not answering";
}

/** Liveness ignores the database, because restarting a replica does not bring it back. */
export function probeRoutes(site: Site): Route[] {
  const methods = ["GET", "HEAD"];
  return [
    { path: "/healthz", methods, handle: (_, response) => answer(response, 200, "ok") },
    {
      path: "/readyz",
      methods,
      handle(_, response) {
        if (site.ready()) answer(response, 200, "ok");
        else answer(response, 503, whyNotReady(site));
      },
    },
  ];
}
