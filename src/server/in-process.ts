import { create, type DescMessage, type DescMethod, type MessageInitShape } from "@bufbuild/protobuf";
import { Code, type Transport } from "@connectrpc/connect";
import type { Endpoint } from "../api/endpoint.js";
import { CaprouteError } from "../sdk/error.js";
import { asRejection } from "../store/unavailable.js";

function clientErrorOf(cause: unknown): CaprouteError {
  const rejection = asRejection(cause);
  if (rejection) return new CaprouteError(rejection.code, rejection.reason, rejection.message, rejection.metadata);
  return new CaprouteError(Code.Internal, "INTERNAL", "internal error", {}, { cause });
}

/**
 * Carries the SDK's calls to this replica's own endpoints, which check them like any others. A socket would not do:
 * the replica's certificate need not name any address at which it can reach itself.
 */
export function inProcessTransport(endpoints: readonly Endpoint[], token: string | undefined): Transport {
  function invoke(method: DescMethod, input: MessageInitShape<DescMessage>, signal = new AbortController().signal) {
    const endpoint = endpoints.find((candidate) => candidate.method === method);
    if (!endpoint) throw new Error(`${method.name} is not served`);
    return endpoint.invoke(create(method.input, input), {
      header: (name) => (name === "authorization" && token ? `Bearer ${token}` : undefined),
      get cancelled() {
        return signal.aborted;
      },
      signal,
      reserveWait() {},
      park() {},
    });
  }

  const noHeaders = () => ({ header: new Headers(), trailer: new Headers() });

  return {
    async unary(method, signal, _timeoutMs, _headers, input) {
      try {
        const reply = (await invoke(method, input, signal)) as MessageInitShape<typeof method.output>;
        return { stream: false, service: method.parent, method, ...noHeaders(), message: create(method.output, reply) };
      } catch (cause) {
        throw clientErrorOf(cause);
      }
    },
    async stream(method, signal, _timeoutMs, _headers, input) {
      async function* replies() {
        try {
          const { value: request } = await input[Symbol.asyncIterator]().next();
          const stream = await invoke(method, request, signal);
          for await (const reply of stream as AsyncIterable<MessageInitShape<typeof method.output>>)
            yield create(method.output, reply);
        } catch (cause) {
          throw clientErrorOf(cause);
        }
      }
      const message = replies();
      // Connect's client abandons a stream whose reader has left, which would skip the handler's clean-up.
      signal?.addEventListener("abort", () => void message.return().catch(() => undefined), { once: true });
      return { stream: true, service: method.parent, method, ...noHeaders(), message };
    },
  };
}
