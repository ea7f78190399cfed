import type { ServerHttp2Stream } from "node:http2";
import { ServerInterceptingCall, type ServerInterceptingCallInterface, type ServerInterceptor } from "@grpc/grpc-js";
import { Rejection } from "../../core/rejection.js";
import { SMALL_BYTES } from "../shared/capacity.js";
import { tooLarge } from "../shared/decode.js";
import { toFailure } from "../shared/failure.js";
import { Place, UNKNOWN } from "../shared/place.js";
import { namespaceAtStart } from "../shared/reception.js";
import type { Site } from "../shared/site.js";
import { toStatus } from "./calls.js";
import { headersOf, leaveUndecoded, streamOf } from "./internals.js";

const PREFIX_BYTES = 5;
/** The most by which gzip can shrink anything. */
const INFLATION = 1_024;
/** How long a refused call may go on sending. */
const LINGER_MS = 2_000;

type Call = ServerInterceptingCallInterface;

interface Intake {
  readonly interceptor: ServerInterceptor;
  /** Ends the health and reflection streams, which their clients would keep open through a shutdown. */
  endStandardStreams(): void;
}

/** The rest is read and dropped for a while: a client that is cut off at once never sees the refusal. */
function drop(stream: ServerHttp2Stream): void {
  // Without its end, grpc-js cannot run a request that it already has in full.
  stream.removeAllListeners("data").removeAllListeners("end").resume();
  const timer = setTimeout(() => stream.close(), LINGER_MS).unref();
  stream.once("close", () => clearTimeout(timer));
}

/** Sees each gRPC call before its request has arrived, and refuses one that there is no room for. */
export function createIntake({ pipeline, limits }: Site): Intake {
  const standardStreams = new Set<Call>();

  function refuse(call: Call, method: string, refusal: Rejection): void {
    drop(streamOf(call));
    pipeline.turnedAway(method, refusal);
    call.sendStatus(toStatus(toFailure(refusal)));
  }

  function meter(call: Call, method: string, place: Place | Rejection, standard = false): void {
    if (place instanceof Rejection) refuse(call, method, place);
    else if (streamOf(call).destroyed) place.release();
    else countArriving(call, method, place, standard);
  }

  function countArriving(call: Call, method: string, place: Place, standard: boolean): void {
    const stream = streamOf(call);
    if (!standard) leaveUndecoded(call, place);
    let received = 0;
    stream.on("close", () => place.release());
    stream.on("data", (chunk: Buffer) => {
      const first = received === 0 && chunk.length >= PREFIX_BYTES;
      received += chunk.length;
      const size = Math.max(first ? chunk.readUInt32BE(1) : 0, received - PREFIX_BYTES);
      let refusal: Rejection | undefined;
      if (size > limits.messageBytes) refusal = tooLarge(size, limits.messageBytes);
      // grpc-js inflates these itself, so one may turn out to be of any size.
      else if (standard) refusal = place.growTo(first && chunk[0] === 1 ? INFLATION * size : size);
      else if (size > SMALL_BYTES / 4) {
        if (first) refusal = place.assign(namespaceAtStart(chunk.subarray(PREFIX_BYTES)));
        refusal ??= place.growTo(size);
      }
      if (refusal) refuse(call, method, refusal);
    });
  }

  function interceptStandard(call: Call, method: string, responseStream: boolean): ServerInterceptingCall {
    const holder = { namespace: UNKNOWN, token: streamOf(call).session ?? call };
    const place = new Place(pipeline.capacity.open, holder, headersOf(call).bytes);
    const refusal = place.enter();
    meter(call, method, refusal ?? place, true);
    if (refusal || !responseStream) return call as ServerInterceptingCall;
    standardStreams.add(call);
    // grpc-js reports every end of a call as a cancellation.
    const onCancel = (): void => void standardStreams.delete(call);
    return new ServerInterceptingCall(call, { start: (next) => next({ onCancel }) });
  }

  return {
    interceptor({ path, responseStream }, call) {
      const method = path.slice(path.lastIndexOf("/") + 1);
      if (path.startsWith("/grpc.")) return interceptStandard(call, method, responseStream);
      const { header, bytes: headerBytes } = headersOf(call);
      const connection = streamOf(call).session ?? call;
      const place = pipeline.reception.arrive({ method, header, connection, headerBytes });
      if (place instanceof Promise) {
        const metered = place.then((known) => meter(call, method, known));
        return new ServerInterceptingCall(call, { start: (next) => void metered.then(() => next()) });
      }
      meter(call, method, place);
      // grpc-js needs only the interface. A wrapper that passes everything on costs a single call 2% of its CPU.
      return call as ServerInterceptingCall;
    },
    endStandardStreams() {
      const rejection = new Rejection("SHUTTING_DOWN", "this replica is shutting down; use another");
      for (const call of standardStreams) call.sendStatus(toStatus(toFailure(rejection)));
    },
  };
}
