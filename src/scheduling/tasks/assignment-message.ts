import type { MessageInitShape } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { Caller } from "../../api/caller.js";
import { timestampOf } from "../../api/fields.js";
import { deadlineOf } from "../../core/commands/task-state.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { LeaseRow, TaskRow } from "../../core/fleet/rows/work.js";
import { traceparentBelow } from "../../core/fleet/trace.js";
import type { AssignmentSchema } from "../../gen/caproute/v1/task_pb.js";
import { asSeenBy } from "../leases/assignee-view.js";
import { routeMessage } from "../leases/message.js";

export function assignmentMessage(
  lease: LeaseRow,
  { id, maxAttempts }: TaskRow,
  input: string,
  checkpoint: string | undefined,
  caller: Caller,
  fleet: Fleet | undefined,
  now: number,
): MessageInitShape<typeof AssignmentSchema> {
  const { attempt, labels, timeout } = lease.terms;
  return {
    taskId: id,
    leaseId: lease.id,
    attempt,
    maxAttempts,
    traceparent: traceparentBelow(lease),
    input: JSON.parse(input),
    checkpoint: checkpoint === undefined ? undefined : JSON.parse(checkpoint),
    route: routeMessage(asSeenBy(caller, lease, fleet).route),
    matchedCapabilities: [...lease.matched],
    ttl: durationFromMs(lease.ttl),
    timeLeft: durationFromMs(Math.max(0, lease.expireTime - now)),
    expireTime: timestampOf(lease.expireTime),
    timeoutTime: timestampOf(timeout === undefined ? null : deadlineOf(lease)),
    slot: lease.slot,
    fencingToken: BigInt(lease.fencingToken),
    labels: { ...labels },
  };
}
