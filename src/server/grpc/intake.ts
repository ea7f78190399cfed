import { ServerInterceptingCall, type ServerInterceptingCallInterface, type ServerInterceptor } from "@grpc/grpc-js";
import { Rejection } from "../../core/rejection.js";
import { SMALL_BYTES } from "../shared/capacity.js";
import { tooLarge } from "../shared/decode.js";
import { toFailure } from "../shared/failure.js";
import type { Site } from "../shared/site.js";
import { toStatus } from "./calls.js";
import { streamOf } from "./internals.js";

const PREFIX_BYTES = 5;

export interface Intake {
  readonly interceptor: ServerInterceptor;
  /** Ends the health and reflection streams, which their clients would keep open through a shutdown. */
  endStandardStreams(): void;
}

function meter(call: ServerInterceptingCallInterface, path: string, { pipeline, limits }: Site): void {
  const stream = streamOf(call);
  const share = pipeline.capacity.share();
  let received = 0;
  let watched = false;
  stream.on("data", (chunk: Buffer) => {
    const declared = received === 0 && chunk.length >= PREFIX_BYTES ? chunk.readUInt32BE(1) : 0;
    received += chunk.length;
    const size = Math.max(declared, received - PREFIX_BYTES);
    if (size <= SMALL_BYTES) return;
    if (!watched) stream.once("end", share.release).once("close", share.release);
    watched = true;
    const refusal = size > limits.messageBytes ? tooLarge(size, limits.messageBytes) : share.growTo(size);
    if (!refusal) return;
    // The rest is read and dropped: a client that is cut off never sees the refusal.
    // Without its end, grpc-js cannot run a request that it already has in full.
    stream.removeAllListeners("data").removeAllListeners("end").resume();
    pipeline.turnedAway(path.slice(path.lastIndexOf("/") + 1), refusal);
    call.sendStatus(toStatus(toFailure(refusal)));
  });
}

/** Sees each gRPC call before its request has arrived, and refuses one that there is no room for. */
export function createIntake(site: Site): Intake {
  const standardStreams = new Set<ServerInterceptingCallInterface>();
  return {
    interceptor({ path, responseStream }, call) {
      meter(call, path, site);
      // grpc-js needs only the interface. A wrapper that passes everything on costs a single call 2% of its CPU.
      if (!responseStream || !path.startsWith("/grpc.")) return call as ServerInterceptingCall;
      standardStreams.add(call);
      // grpc-js reports every end of a call as a cancellation.
      const onCancel = (): void => void standardStreams.delete(call);
      return new ServerInterceptingCall(call, { start: (next) => next({ onCancel }) });
    },
    endStandardStreams() {
      const rejection = new Rejection("SHUTTING_DOWN", "this replica is shutting down; use another");
      for (const call of standardStreams) call.sendStatus(toStatus(toFailure(rejection)));
    },
  };
}
