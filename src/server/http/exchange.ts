import type { IncomingMessage, ServerResponse } from "node:http";
import type { RpcSystem } from "../shared/call-span.js";
import { CallExchange } from "../shared/exchange.js";
import type { Place } from "../shared/place.js";

/** The exchange of a route that is no RPC. */
export class HttpExchange extends CallExchange {
  constructor(
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
    place?: Place,
  ) {
    super(place);
  }

  get system(): RpcSystem {
    return "jsonrpc";
  }

  header(name: string): string | undefined {
    return this.request.headers[name]?.toString();
  }

  protected hasEnded(): boolean {
    return this.response.destroyed;
  }

  protected onEnd(listener: () => void): void {
    this.response.once("close", listener);
  }
}
