import { type DescFile, type DescService, toBinary } from "@bufbuild/protobuf";
import { FileDescriptorProtoSchema } from "@bufbuild/protobuf/wkt";
import type { Server } from "@grpc/grpc-js";
import { ReflectionService } from "@grpc/reflection";
import { service as healthService } from "grpc-health-check";
import { file_google_rpc_error_details } from "../gen/google/rpc/error_details_pb.js";

function withImports(file: DescFile): DescFile[] {
  return [file, ...file.dependencies.flatMap(withImports)];
}

/** Serves reflection, v1 and v1alpha. `ErrorInfo` is included so that tools can print an error's details. */
export function addReflection(server: Server, services: readonly DescService[]): void {
  const files = new Set([...services.map(({ file }) => file), file_google_rpc_error_details].flatMap(withImports));
  const fileDescriptorProtos = [
    ...[...files].map((file) => Buffer.from(toBinary(FileDescriptorProtoSchema, file.proto))),
    ...(healthService.Check?.requestType.fileDescriptorProtos ?? []),
  ];
  // The library takes proto-loader's output, and reads only the descriptors of each entry.
  new ReflectionService({
    caproute: { format: "Protocol Buffer 3 EnumDescriptorProto", type: {}, fileDescriptorProtos },
  }).addToServer(server);
}
