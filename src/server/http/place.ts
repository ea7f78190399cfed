import type { IncomingMessage, ServerResponse } from "node:http";
import { Rejection } from "../../core/rejection.js";
import type { Pipeline } from "../shared/pipeline.js";
import type { Place } from "../shared/place.js";

export function headerBytesOf({ url = "", rawHeaders }: IncomingMessage): number {
  return rawHeaders.reduce((bytes, text) => bytes + text.length, url.length);
}

/** Releases a place once its response has left, or never will. */
function releaseOnClose(place: Place, { socket }: IncomingMessage, response: ServerResponse): void {
  let released = false;
  function release(): void {
    // A dropped connection closes both.
    if (released) return;
    released = true;
    socket.off("close", release);
    place.release();
  }
  // A response that is queued behind another on its connection never closes by itself.
  socket.setMaxListeners(0).on("close", release);
  response.on("close", release);
  if (socket.destroyed) release();
}

/** Runs a call's handler in the call's place, or with the reason why it has none. */
export async function inPlace<Result>(
  { reception }: Pipeline,
  method: string,
  [request, response]: [IncomingMessage, ServerResponse],
  handle: (place: Place | Rejection) => Promise<Result>,
): Promise<Result> {
  const place = await reception.arrive({
    method,
    header: (name) => request.headers[name]?.toString(),
    connection: request.socket,
    headerBytes: headerBytesOf(request),
  });
  if (place instanceof Rejection) return handle(place);
  place.retain();
  releaseOnClose(place, request, response);
  try {
    return await handle(place);
  } finally {
    place.release();
  }
}
