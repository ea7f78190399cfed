// The ceiling for single calls: grpc-js decodes each request and encodes one fixed answer, and nothing is decided.
// Its two arguments are that Lease response and that Release response, as JSON.
import { fromJsonString } from "@bufbuild/protobuf";
import { RoutingService } from "../src/gen/caproute/v1/routing_pb.js";
import { handle, listen } from "./rival-server.js";

const { lease, release } = RoutingService.method;
const grant = fromJsonString(lease.output, process.argv[2] ?? "{}");
const ending = fromJsonString(release.output, process.argv[3] ?? "{}");

handle(lease, (_call, respond) => respond(null, grant));
handle(release, (_call, respond) => respond(null, ending));
listen();
