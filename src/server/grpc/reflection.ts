import { type DescFile, type DescService, fromBinary, toBinary } from "@bufbuild/protobuf";
import { type FileDescriptorProto, FileDescriptorProtoSchema } from "@bufbuild/protobuf/wkt";
import type { Server } from "@grpc/grpc-js";
import { ReflectionService } from "@grpc/reflection";
import { service as healthService } from "grpc-health-check";
import { file_google_rpc_error_details } from "../../gen/google/rpc/error_details_pb.js";

function withImports(file: DescFile): DescFile[] {
  return [file, ...file.dependencies.flatMap(withImports)];
}

/** proto-loader names a map's entry type without the `Entry` that protoc adds, and grpcurl refuses such a file. */
function healthFile(bytes: Uint8Array): FileDescriptorProto {
  const file = fromBinary(FileDescriptorProtoSchema, bytes);
  for (const message of file.messageType) {
    for (const entry of message.nestedType.filter(
      ({ name, options }) => options?.mapEntry && !name.endsWith("Entry"),
    )) {
      for (const field of message.field) if (field.typeName === entry.name) field.typeName += "Entry";
      entry.name += "Entry";
    }
  }
  return file;
}

/** Serves reflection, v1 and v1alpha. `ErrorInfo` is included so that tools can print an error's details. */
export function addReflection(server: Server, services: readonly DescService[]): void {
  const files = new Set([...services.map(({ file }) => file), file_google_rpc_error_details].flatMap(withImports));
  const fileDescriptorProtos = [
    ...[...files].map(({ proto }) => proto),
    ...(healthService.Check?.requestType.fileDescriptorProtos ?? []).map(healthFile),
  ].map((proto) => Buffer.from(toBinary(FileDescriptorProtoSchema, proto)));
  // The library takes proto-loader's output, and reads only the descriptors of each entry.
  new ReflectionService({
    caproute: { format: "Protocol Buffer 3 EnumDescriptorProto", type: {}, fileDescriptorProtos },
  }).addToServer(server);
}
