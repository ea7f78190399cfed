import { create } from "@bufbuild/protobuf";
import type { Rejection } from "../../core/rejection.js";
import { type ErrorInfo, ErrorInfoSchema } from "../../gen/google/rpc/error_details_pb.js";

// gRPC sends the message twice, percent-encoded and in base64, and many clients refuse trailers over 8 KiB.
const MESSAGE_BYTES = 1_024;
const METADATA_VALUE_BYTES = 256;

/** A rejection as every protocol sends it. */
export interface Failure {
  readonly code: number;
  readonly message: string;
  readonly info: ErrorInfo;
}

/** Also replaces lone surrogates, on which grpc-js's percent-encoding throws. */
function clip(text: string, maxBytes: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= maxBytes) return bytes.toString();
  // The middle goes, because a message begins with the field and ends with the remedy.
  const head = bytes.toString("utf8", 0, maxBytes / 2).replace(/\uFFFD+$/, "");
  const tail = bytes.toString("utf8", bytes.length - maxBytes / 2).replace(/^\uFFFD+/, "");
  return `${head}…${tail}`;
}

export function toFailure(rejection: Rejection): Failure {
  const metadata = Object.fromEntries(
    Object.entries(rejection.metadata).map(([key, value]) => [key, clip(value, METADATA_VALUE_BYTES)]),
  );
  return {
    code: rejection.code,
    message: clip(rejection.message, MESSAGE_BYTES),
    info: create(ErrorInfoSchema, { reason: rejection.reason, domain: "caproute", metadata }),
  };
}
