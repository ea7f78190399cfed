import type { MessageInitShape } from "@bufbuild/protobuf";
import { timestampOf } from "../../api/fields.js";
import type { Applied } from "../../api/resource/section.js";
import type { LeaseRow } from "../../core/fleet/rows/work.js";
import { DecisionKind, type DecisionSchema } from "../../gen/caproute/v1/audit_pb.js";
import { Outcome } from "../../gen/caproute/v1/routing_pb.js";
import { decisionFields, routeMessage } from "../../scheduling/leases/message.js";
import type { DecisionRow, RecordedChange } from "../../store/entities/record.js";
import { fleetChangeMessage } from "../fleet/apply-fleet.js";

type DecisionMessage = MessageInitShape<typeof DecisionSchema>;

export function grantMessage(lease: LeaseRow): DecisionMessage {
  return {
    ...decisionFields(lease),
    decisionId: lease.id,
    kind: DecisionKind.GRANT,
    createTime: timestampOf(lease.createTime),
    lastTime: timestampOf(lease.createTime),
    count: 1,
    actor: lease.terms.owner,
    outcome: Outcome.GRANTED,
    route: routeMessage(lease.route),
    leaseId: lease.id,
    taskId: lease.terms.taskId,
    traceparent: lease.terms.traceparent,
    labels: { ...lease.terms.labels },
    priority: lease.terms.priority,
  };
}

export function appliedOf({ table, name, action, details }: RecordedChange): Applied {
  return { kind: table === "groupSwitch" ? "state" : table, name, action, details };
}

export function decisionMessage(row: DecisionRow): DecisionMessage {
  const { change, outcome, route } = row;
  return {
    decisionId: row.id,
    kind: DecisionKind[row.kind],
    createTime: timestampOf(row.createTime),
    lastTime: timestampOf(row.lastTime),
    count: row.count,
    actor: row.actor,
    outcome: outcome ? Outcome[outcome] : undefined,
    retryable: row.retryable,
    route: route ? routeMessage(route) : undefined,
    routingReason: row.reason,
    taskId: row.taskId ?? "",
    traceparent: row.traceparent ?? "",
    labels: { ...row.terms?.labels },
    priority: row.terms?.priority,
    change: change ? fleetChangeMessage(appliedOf(change)) : undefined,
  };
}
