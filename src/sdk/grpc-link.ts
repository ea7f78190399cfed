import {
  create,
  type DescMessage,
  type DescMethod,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import {
  type CallOptions,
  type ChannelOptions,
  Client,
  credentials,
  Metadata,
  type ServiceError,
  type StatusObject,
} from "@grpc/grpc-js";
import { StatusSchema } from "../gen/google/rpc/status_pb.js";
import { onAbort } from "./abort.js";
import { KEEPALIVE_MS, type Link } from "./link.js";
import { READ_OPTIONS } from "./read-options.js";

const CHANNEL: ChannelOptions = {
  "grpc.keepalive_time_ms": KEEPALIVE_MS,
  "grpc.keepalive_timeout_ms": KEEPALIVE_MS,
  "grpc.initial_reconnect_backoff_ms": 100,
  "grpc.max_reconnect_backoff_ms": 1_000,
  "grpc.max_receive_message_length": -1,
  // With the shared pool, a new channel would be handed the old connection.
  "grpc.use_local_subchannel_pool": 1,
  "grpc.enable_retries": 0,
  "grpc.enable_channelz": 0,
  "grpc.enable_http_proxy": 0,
};

const asIs = (bytes: Buffer): Buffer => bytes;
const pathOf = (method: DescMethod): string => `/${method.parent.typeName}/${method.name}`;
const within = (timeoutMs: number | undefined): CallOptions => (timeoutMs ? { deadline: Date.now() + timeoutMs } : {});

function encode<Schema extends DescMessage>(schema: Schema, message: MessageInitShape<Schema>): Buffer {
  try {
    const bytes = toBinary(schema, create(schema, message));
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  } catch (error) {
    throw ConnectError.from(error, Code.Internal);
  }
}

function metadataOf(headers: ConstructorParameters<typeof Headers>[0]): Metadata {
  const metadata = new Metadata();
  for (const [name, value] of headers instanceof Headers ? headers : new Headers(headers))
    metadata.add(name, name.endsWith("-bin") ? Buffer.from(value, "base64") : value);
  return metadata;
}

function copyInto(headers: Headers, metadata: Metadata): void {
  for (const [name, value] of Object.entries(metadata.getMap()))
    headers.append(name, typeof value === "string" ? value : value.toString("base64"));
}

function errorOf({ code, details, metadata }: ServiceError): ConnectError {
  const [status] = metadata.get("grpc-status-details-bin");
  // grpc-js reports a reset stream or a failed write as INTERNAL.
  const broken = status === undefined && Number(code) === Code.Internal;
  const error = new ConnectError(details, broken ? Code.Unavailable : Number(code));
  if (status instanceof Buffer)
    error.details = fromBinary(StatusSchema, status).details.map(({ typeUrl, value }) => ({
      type: typeUrl.slice(typeUrl.lastIndexOf("/") + 1),
      value,
    }));
  return error;
}

/** Unary and server-streaming gRPC through grpc-js. */
export function openLink(url: URL, ca: string | Buffer | undefined): Link {
  const secure = url.protocol === "https:";
  const target = `dns:${url.hostname}:${url.port || (secure ? 443 : 80)}`;
  const trust = secure
    ? credentials.createSsl(ca === undefined ? null : Buffer.from(ca))
    : credentials.createInsecure();
  let client: Client | undefined;
  const connected = (): Client => (client ??= new Client(target, trust, CHANNEL));
  // Closing a channel leaves its calls running.
  const running = new Set<() => void>();

  function follow(call: NodeJS.EventEmitter & { cancel(): void }, signal: AbortSignal | undefined) {
    const [header, trailer] = [new Headers(), new Headers()];
    const cancel = (): void => call.cancel();
    running.add(cancel);
    const unwatch = onAbort(signal, cancel);
    call.on("metadata", (metadata: Metadata) => copyInto(header, metadata));
    call.on("status", ({ metadata }: StatusObject) => {
      running.delete(cancel);
      unwatch();
      copyInto(trailer, metadata);
    });
    return { header, trailer };
  }

  function reconnect(): void {
    client?.close();
    client = undefined;
  }

  return {
    async unary(method, signal, timeoutMs, headers, input) {
      const request = encode(method.input, input);
      let sides!: ReturnType<typeof follow>;
      const reply = await new Promise<Buffer>((resolve, reject) => {
        const call = connected().makeUnaryRequest(
          pathOf(method),
          asIs,
          asIs,
          request,
          metadataOf(headers),
          within(timeoutMs),
          (error, bytes = Buffer.alloc(0)) => (error ? reject(error) : resolve(bytes)),
        );
        sides = follow(call, signal);
      }).catch((error: Error | ServiceError) => {
        throw "metadata" in error ? errorOf(error) : error;
      });
      return {
        stream: false,
        service: method.parent,
        method,
        ...sides,
        message: fromBinary(method.output, reply, READ_OPTIONS),
      };
    },

    async stream(method, signal, timeoutMs, headers, input) {
      const first = await input[Symbol.asyncIterator]().next();
      if (method.methodKind !== "server_streaming" || first.done)
        throw new ConnectError(`${method.name} must be called with exactly one request`, Code.Unimplemented);
      const request = encode(method.input, first.value);
      const call = connected().makeServerStreamRequest(
        pathOf(method),
        asIs,
        asIs,
        request,
        metadataOf(headers),
        within(timeoutMs),
      );
      const sides = follow(call, signal);
      // An error event would destroy the stream, and with it the messages that are not yet read.
      let failure: ServiceError | undefined;
      call.on("error", (error: ServiceError) => {
        failure = error;
      });
      const ended = new Promise((resolve) => call.once("status", resolve));
      await Promise.race([ended, new Promise((resolve) => call.once("metadata", resolve))]);

      async function* messages(): AsyncGenerator<MessageShape<typeof method.output>> {
        let over = false;
        let wake = (): void => {};
        call.on("readable", () => wake());
        void ended.then(() => {
          over = true;
          wake();
        });
        try {
          for (;;) {
            const bytes: Buffer | null = call.read();
            if (bytes !== null) yield fromBinary(method.output, bytes, READ_OPTIONS);
            else if (over) break;
            else
              await new Promise<void>((resolve) => {
                wake = resolve;
              });
          }
          if (failure) throw errorOf(failure);
        } finally {
          call.cancel();
        }
      }
      return { stream: true, service: method.parent, method, ...sides, message: messages() };
    },

    reconnect,
    close() {
      for (const cancel of running) cancel();
      reconnect();
    },
  };
}
