import { type DescMessage, type DescMethodUnary, fromBinary, type MessageShape, toBinary } from "@bufbuild/protobuf";
import { type handleUnaryCall, Server, ServerCredentials } from "@grpc/grpc-js";
import { pathOf } from "./grpc-channel.js";

const server = new Server();

export function handle<Input extends DescMessage, Output extends DescMessage>(
  method: DescMethodUnary<Input, Output>,
  handler: handleUnaryCall<MessageShape<Input>, MessageShape<Output>>,
): void {
  server.register(
    pathOf(method),
    handler,
    (message: MessageShape<Output>) => Buffer.from(toBinary(method.output, message)),
    (bytes: Buffer) => fromBinary(method.input, bytes),
    "unary",
  );
}

/** Serves on loopback, and prints the port for the process that started this one. */
export function listen(): void {
  server.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (error, port) => {
    if (error) throw error;
    console.log(`port ${port}`);
  });
}
