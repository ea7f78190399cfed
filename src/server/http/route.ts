import type { IncomingMessage, ServerResponse } from "node:http";

/** One entry of the HTTP port's table. The Host and Origin checks have passed, and a thrown rejection is answered. */
export interface Route {
  /** An exact path, or a prefix followed by `*`. Exact paths win, then the first prefix in the table. */
  readonly path: string;
  readonly methods: readonly string[];
  /** Its requests are signed, so they may call the server by any name, such as a tunnel's. */
  readonly anyHost?: true;
  /** It tells nothing private, so a page of any origin may read it. */
  readonly anyOrigin?: true;
  handle(request: IncomingMessage, response: ServerResponse): void | Promise<void>;
}

/** Serves a small JSON document without a token. It may depend on the request, so no cache keeps it. */
export function documentRoute(path: string, documentFor: (request: IncomingMessage) => object): Route {
  return {
    path,
    methods: ["GET", "HEAD"],
    handle(request, response) {
      response.writeHead(200, { "content-type": "application/json", "cache-control": "no-store" });
      response.end(JSON.stringify(documentFor(request)));
    },
  };
}

export function createRouteTable(routes: readonly Route[]): (path: string) => Route | undefined {
  const exact = new Map(routes.map((route) => [route.path, route]));
  const prefixed = routes.filter((route) => route.path.endsWith("*"));
  return (path) => exact.get(path) ?? prefixed.find((route) => path.startsWith(route.path.slice(0, -1)));
}
