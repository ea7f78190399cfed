import type { IncomingMessage, ServerResponse } from "node:http";

/** One entry of the HTTP port's table. The Host and Origin checks have passed, and a thrown rejection is answered. */
export interface Route {
  /** An exact path, or a prefix followed by `*`. Exact paths win, then the first prefix in the table. */
  readonly path: string;
  readonly methods: readonly string[];
  /** Its requests are signed, so they may call the server by any name, such as a tunnel's. */
  readonly anyHost?: true;
  handle(request: IncomingMessage, response: ServerResponse): void | Promise<void>;
}

export function createRouteTable(routes: readonly Route[]): (path: string) => Route | undefined {
  const exact = new Map(routes.map((route) => [route.path, route]));
  const prefixed = routes.filter((route) => route.path.endsWith("*"));
  return (path) => exact.get(path) ?? prefixed.find((route) => path.startsWith(route.path.slice(0, -1)));
}
