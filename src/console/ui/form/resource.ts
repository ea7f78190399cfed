import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { SERVICES } from "../../../sdk/contract.js";
import { type Api, problemOf } from "../../data/api.js";

export interface Tagged {
  readonly etag: string;
}

/** How one of a kind is read by its name or id. */
export interface Resource<Stored extends Tagged> {
  readonly method: DescMethodUnary;
  request(name: string): object;
  pick(response: unknown): Stored | undefined;
}

export function resource<In extends DescMessage, Out extends DescMessage, Stored extends Tagged>(
  method: DescMethodUnary<In, Out>,
  request: (name: string) => MessageInitShape<In>,
  pick: (response: MessageShape<Out>) => Stored | undefined,
): Resource<Stored> {
  return { method, request, pick } as unknown as Resource<Stored>;
}

export function send(api: Api, method: DescMethodUnary, request: object): Promise<unknown> {
  const [service = ""] = Object.entries(SERVICES).find(([, it]) => it === method.parent) ?? [];
  const clients = api as unknown as Record<string, Record<string, (request: object) => Promise<unknown>>>;
  return clients[service]?.[method.localName]?.(request) ?? Promise.reject(new Error(`no ${method.name}`));
}

/** Null if there is none. */
export async function find<Stored extends Tagged>(
  api: Api,
  { method, request, pick }: Resource<Stored>,
  name: string,
): Promise<Stored | null> {
  try {
    return pick(await send(api, method, request(name))) ?? null;
  } catch (error) {
    if (problemOf(error).code === Code.NotFound) return null;
    throw error;
  }
}
