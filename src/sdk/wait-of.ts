import { type DescMethod, isMessage } from "@bufbuild/protobuf";
import { DurationSchema, durationMs } from "@bufbuild/protobuf/wkt";

/** There it is the task that waits, and not the call. */
const TASK_WAITS = ["Dispatch", "RunWorkload"];

/** For how many milliseconds a request asks the server to hold its call. */
export function waitOf(method: DescMethod, request: object): number {
  if (!("maxWait" in request) || !isMessage(request.maxWait, DurationSchema)) return 0;
  return TASK_WAITS.includes(method.name) ? 0 : Math.max(0, durationMs(request.maxWait));
}
