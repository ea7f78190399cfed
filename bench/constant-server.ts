// The ceiling for single calls: grpc-js decodes each request and encodes one fixed answer, and nothing is decided.
// Its two arguments are that Lease response and that Release response, as JSON.
import { type DescMethod, fromBinary, fromJsonString, type Message, toBinary } from "@bufbuild/protobuf";
import { type handleUnaryCall, Server, ServerCredentials } from "@grpc/grpc-js";
import { RoutingService } from "../src/gen/caproute/v1/routing_pb.js";
import { pathOf } from "./grpc-channel.js";

const server = new Server();

function answerAlways(method: DescMethod, json = "{}"): void {
  const answer = fromJsonString(method.output, json);
  const handler: handleUnaryCall<Message, Message> = (_call, respond) => respond(null, answer);
  server.register(
    pathOf(method),
    handler,
    (message: Message) => Buffer.from(toBinary(method.output, message)),
    (bytes: Buffer) => fromBinary(method.input, bytes),
    "unary",
  );
}

answerAlways(RoutingService.method.lease, process.argv[2]);
answerAlways(RoutingService.method.release, process.argv[3]);
server.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (error, port) => {
  if (error) throw error;
  console.log(`port ${port}`);
});
