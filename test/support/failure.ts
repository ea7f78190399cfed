import { BinaryReader } from "@bufbuild/protobuf/wire";
import { type Code, ConnectError } from "@connectrpc/connect";

/** An RPC error with its `google.rpc.ErrorInfo` unpacked. */
export interface Failure {
  readonly code: Code;
  readonly message: string;
  readonly reason: string;
  readonly metadata: Readonly<Record<string, string>>;
}

/** How a call failed. Throws if it succeeded. */
export async function failureOf(call: Promise<unknown>): Promise<Failure> {
  try {
    await call;
  } catch (error) {
    if (!(error instanceof ConnectError)) throw error;
    const info = error.details.find((detail) => "type" in detail && detail.type === "google.rpc.ErrorInfo");
    const bytes = info?.value instanceof Uint8Array ? info.value : new Uint8Array();
    const entries = fieldsNumbered(3, bytes).map((entry) => [textField(1, entry), textField(2, entry)]);
    return {
      code: error.code,
      message: error.rawMessage,
      reason: textField(1, bytes),
      metadata: Object.fromEntries(entries),
    };
  }
  throw new Error("the call succeeded, but should have failed");
}

// Read from the wire, so that a mistake in the server's own description of ErrorInfo would show.
function fieldsNumbered(wanted: number, message: Uint8Array): Uint8Array[] {
  const reader = new BinaryReader(message);
  const found: Uint8Array[] = [];
  while (reader.pos < reader.len) {
    const [number, type] = reader.tag();
    if (number === wanted) found.push(reader.bytes());
    else reader.skip(type);
  }
  return found;
}

function textField(number: number, message: Uint8Array): string {
  return new TextDecoder().decode(fieldsNumbered(number, message)[0]);
}
