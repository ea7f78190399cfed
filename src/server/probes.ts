import type { ServerResponse } from "node:http";
import type { Monitor } from "../features/metrics/monitor.js";
import type { Route } from "./route.js";
import type { Site } from "./site.js";

function answer(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "content-type": "text/plain", "cache-control": "no-store" }).end(`${text}\n`);
}

export function metricsRoute({ pipeline, ready }: Site, monitor: Monitor): Route {
  return {
    path: "/metrics",
    methods: ["GET", "HEAD"],
    async handle(_, response) {
      const { requests, bytes } = pipeline.capacity;
      const text = await monitor.scrape({ requests, bytes, waiting: pipeline.waiting, ready: ready() });
      response
        .writeHead(200, { "content-type": "text/plain; version=0.0.4; charset=utf-8", "cache-control": "no-store" })
        .end(text);
    },
  };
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
        else answer(response, 503, site.pipeline.draining ? "shutting down" : "the database is not answering");
      },
    },
  ];
}
