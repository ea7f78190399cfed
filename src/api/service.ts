import type { DescMethod, DescService, Message, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { NamespaceDeleted, Rejection } from "../core/rejection.js";
import type { Caller, Role } from "./caller.js";
import type { Pass } from "./callers.js";
import type { Context } from "./context.js";
import { cursorNow } from "./cursor.js";
import type { Reply as AnyReply, Endpoint, Exchange } from "./endpoint.js";
import { namespaceOf } from "./namespace.js";
import { fittingPage } from "./page-bytes.js";
import { boundPage, pageWithCursor } from "./page-token.js";
import type { Paging } from "./paging.js";
import { guarded, replyBytesOf } from "./reply-size.js";
import { checkStorable } from "./storable.js";

/** One call, after it has been let in. */
export interface Call {
  readonly namespace: string;
  readonly caller: Caller;
  readonly exchange: Exchange;
}

type Reply<Method extends DescMethod> = Method["methodKind"] extends "server_streaming"
  ? AsyncIterable<MessageInitShape<Method["output"]>>
  : Promise<MessageInitShape<Method["output"]>>;

export interface Handler<Method extends DescMethod> {
  /** Who may call it. Nobody else may. */
  readonly roles: readonly Role[];
  /** It checks the text of each of its requests itself, so that a bad one spoils no other. */
  readonly batch?: true;
  /** It is about no one namespace, so a JWT that has several need not state one. */
  readonly anyNamespace?: true;
  handle(request: MessageShape<Method["input"]>, call: Call): Reply<Method>;
}

/** A handler for every RPC of a service: one that is missing does not compile. */
export type Handlers<Service extends DescService> = {
  readonly [Name in keyof Service["method"]]: Handler<Service["method"][Name]>;
};

export interface Rpc {
  readonly method: DescMethod;
  readonly handler: Handler<DescMethod>;
}

export const ADMINS: readonly Role[] = ["ADMIN"];
export const READERS: readonly Role[] = ["ADMIN", "VIEWER"];
export const AGENTS: readonly Role[] = ["ADMIN", "AGENT"];
export const WORKERS: readonly Role[] = ["ADMIN", "CALLER", "AGENT"];
export const EVERYONE: readonly Role[] = ["ADMIN", "VIEWER", "CALLER", "AGENT"];

/** Whom a call's token is in each of its namespaces, in the order of their names. */
export async function callersBehind(
  { callers }: Pick<Context, "callers">,
  { caller, exchange }: Call,
): Promise<Caller[]> {
  if (!caller.jwt) return [caller];
  const { everywhere } = await callers.authenticate(exchange.header("authorization"));
  return [...(everywhere?.values() ?? [])].map((pass) => pass.caller);
}

/** For an RPC that may change bindings: once it has answered, no call to this replica goes by the old ones. */
export function changingBindings<Request, Response>(
  { callers }: Pick<Context, "callers">,
  { roles, handle }: { readonly roles: readonly Role[]; handle(request: Request, call: Call): Promise<Response> },
) {
  return {
    roles,
    handle: (request: Request, call: Call) => handle(request, call).finally(() => callers.recheckJwts(call.namespace)),
  };
}

export function implement<Service extends DescService>(service: Service, handlers: Handlers<Service>): Rpc[] {
  const byName = handlers as unknown as Record<string, Handler<DescMethod>>;
  return service.methods.map((method) => ({ method, handler: byName[method.localName] as Handler<DescMethod> }));
}

type Gateway = Pick<Context, "callers" | "limits" | "engine">;

/** One page that a stock client can receive, with a token that is good for this query alone. */
async function readPage(
  { method, handler }: Rpc,
  request: Message & Paging,
  call: Call,
  context: Gateway,
): Promise<object> {
  const { pageSize, pageToken, ...query } = request;
  const read = async (paging: Paging): Promise<object> => handler.handle({ ...query, ...paging }, call);
  const life = await context.engine.lifeOf(call.namespace);
  const readFrom = (pageToken: string) =>
    boundPage(
      [method.name, { ...query, namespace: call.namespace }, ...(life ? [life] : [])],
      { pageSize, pageToken },
      (paging) => fittingPage(method.output, paging, read),
    );
  if (!("cursor" in method.output.field)) return readFrom(pageToken);
  return pageWithCursor(pageToken, () => cursorNow(context, call), readFrom);
}

/** A call starts again only if its namespace was replaced once more, so this is rarely reached. */
const MOST_STARTS = 3;

/** A call as it came in, and how often it has been started. */
interface Arrival {
  readonly request: Message & { readonly namespace?: string };
  readonly exchange: Exchange;
  readonly starts: number;
}

/** Puts the checks that every call gets in front of a handler. */
export function toEndpoint(rpc: Rpc, context: Gateway): Endpoint {
  const { callers, limits } = context;
  const { method, handler } = rpc;
  const paged = "pageSize" in method.input.field;
  const most = replyBytesOf(limits);
  const guard = (reply: object): object => guarded(method.output, reply, most);

  /**
   * A replica that slept through a deletion learns of it from the first calls to a later namespace of the name. They start
   * again from their token, so that one of the earlier namespace is refused.
   */
  function again(error: unknown, { request, exchange, starts }: Arrival): AnyReply {
    if (!(error instanceof NamespaceDeleted && error.isReplaced) || starts >= MOST_STARTS) throw error;
    return start({ request, exchange, starts: starts + 1 });
  }

  async function* guardEach(replies: AsyncIterable<object>, arrival: Arrival): AsyncIterable<object> {
    let hasBegun = false;
    try {
      for await (const reply of replies) {
        hasBegun = true;
        yield guard(reply);
      }
    } catch (error) {
      if (hasBegun) throw error;
      yield* (await again(error, arrival)) as AsyncIterable<object>;
    }
  }

  function handle(call: Call, arrival: Arrival): AnyReply {
    const { request } = arrival;
    const reply: unknown = paged
      ? readPage(rpc, request as Message & Paging, call, context)
      : handler.handle(request, call);
    if (method.methodKind !== "unary") return guardEach(reply as AsyncIterable<object>, arrival);
    return (reply as Promise<object>).then(guard, (error: unknown) => again(error, arrival));
  }

  function enter(pass: Pass, arrival: Arrival) {
    const { caller } = pass;
    if (!handler.roles.includes(caller.role))
      throw new Rejection(
        "ROLE_NOT_ALLOWED",
        `a token with the role ${caller.role} may not call ${method.name}; use one with ${handler.roles.join(" or ")}`,
      );
    const namespace = namespaceOf(arrival.request.namespace ?? "", caller);
    if (!handler.batch) checkStorable(method.input, arrival.request);
    return pass.run(arrival.exchange, (exchange) => handle({ namespace, caller, exchange }, arrival));
  }

  function start(arrival: Arrival): AnyReply {
    const { namespace } = arrival.request;
    const authorization = callers.auth === "none" ? undefined : arrival.exchange.header("authorization");
    const pass = callers.authenticate(authorization, handler.anyNamespace ? namespace || undefined : namespace);
    return pass instanceof Promise ? pass.then((known) => enter(known, arrival)) : enter(pass, arrival);
  }

  return { method, invoke: (request, exchange) => start({ request, exchange, starts: 1 }) };
}
