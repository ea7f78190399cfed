// For routes that speak another protocol. Each call goes through its RPC's own endpoint with the caller's own headers, so
// it meets the same roles, gates, quotas and record. The route runs them inside `pipeline.unary`, in the call's one place.
import { create, type DescMethod, type MessageInitShape, type MessageShape } from "@bufbuild/protobuf";
import type { Endpoint, Exchange } from "../../api/endpoint.js";

type Input<Method extends DescMethod> = MessageInitShape<Method["input"]>;
type Output<Method extends DescMethod> = MessageShape<Method["output"]>;

/** They fail as handlers do, so pass what they throw through `pipeline.reject`. */
export interface LocalCalls {
  readonly exchange: Exchange;
  unary<Method extends DescMethod>(method: Method, request: Input<Method>): Promise<Output<Method>>;
  stream<Method extends DescMethod>(method: Method, request: Input<Method>): AsyncGenerator<Output<Method>, void>;
  /** The same calls with other headers, such as a `traceparent` from the body, or with another reason to end. */
  with(changes: { headers?: Readonly<Record<string, string | undefined>>; signal?: AbortSignal }): LocalCalls;
}

export function localCalls(endpoints: readonly Endpoint[], exchange: Exchange): LocalCalls {
  function invoke(method: DescMethod, request: object) {
    const endpoint = endpoints.find((candidate) => candidate.method === method);
    if (!endpoint) throw new Error(`${method.name} is not served`);
    return endpoint.invoke(create(method.input, request as Input<DescMethod>), exchange);
  }
  const replyOf = <Method extends DescMethod>(method: Method, reply: unknown) =>
    create(method.output, reply as MessageInitShape<Method["output"]>) as Output<Method>;

  return {
    exchange,
    unary: async (method, request) => replyOf(method, await invoke(method, request)),
    async *stream(method, request) {
      for await (const reply of (await invoke(method, request)) as AsyncIterable<object>) yield replyOf(method, reply);
    },
    with: ({ headers, signal }) =>
      localCalls(endpoints, {
        header: (name) => headers?.[name] ?? exchange.header(name),
        trace: exchange.trace,
        get cancelled() {
          return signal ? signal.aborted : exchange.cancelled;
        },
        get signal() {
          return signal ?? exchange.signal;
        },
        reserveWait: (extraBytes) => exchange.reserveWait(extraBytes),
        park: () => exchange.park(),
      }),
  };
}
