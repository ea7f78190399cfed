import type { MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { type DescMessage, type DescMethodUnary, fromBinary } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { CallError, type Channel, frame } from "../grpc-channel.js";

/** A stock gRPC client drops a larger reply. */
const MOST_REPLY_BYTES = 4 * 1024 * 1024;

/** One token's calls. A reply that a stock client would drop fails the call. */
export class Caller {
  constructor(private readonly channel: Channel) {}

  /** Encodes now, so that the call can be repeated and its time is the server's. */
  encode<In extends DescMessage, Out extends DescMessage>(
    method: DescMethodUnary<In, Out>,
    request: MessageInitShape<In>,
  ): (onSent?: () => void) => Promise<MessageShape<Out>> {
    const bytes = frame(method.input, request);
    return async (onSent) => {
      const reply = await this.channel.call(method, bytes, onSent);
      if (reply.length > MOST_REPLY_BYTES) throw new Error(`${method.name} replied with ${reply.length} bytes`);
      return fromBinary(method.output, reply);
    };
  }

  call<In extends DescMessage, Out extends DescMessage>(
    method: DescMethodUnary<In, Out>,
    request: MessageInitShape<In>,
  ): Promise<MessageShape<Out>> {
    return this.encode(method, request)();
  }
}

/** The reply, or nothing if the call met a limit, as the token at fault may. Any other failure is thrown. */
export async function unlessRefused<Reply>(call: Promise<Reply>, also?: Code): Promise<Reply | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof CallError && [Code.ResourceExhausted, also].includes(error.status)) return undefined;
    throw error;
  }
}
