import { create } from "@bufbuild/protobuf";
import { AGENT_PREFIX, type Caller, FLEET, isRestricted } from "../../../api/caller.js";
import { timestampOf } from "../../../api/fields.js";
import { matchesAny } from "../../../core/capability/match.js";
import { Rejection } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import { type Connection, ConnectionSchema, Provider } from "../../../gen/caproute/v1/trigger_pb.js";
import type { ConnectionRow } from "../../../store/entities/connections.js";
import type { TriggerRow } from "../../../store/entities/triggers.js";

export const WEBHOOK_PREFIX = "/webhooks/";

export function nameTaken(name: string, field: string): Rejection {
  return new Rejection("NAME_TAKEN", `${field} ${quote(name)} is in use; choose another name`, { field });
}

export function connectionNotFound(name: string, field: string): Rejection {
  return new Rejection(
    "CONNECTION_NOT_FOUND",
    `${field} ${quote(name)} does not exist, or is not allowed to you; list the connections for their names`,
    { field },
  );
}

/** Only admins and agents create subscriptions, and an admin's own, or the namespace's, may use any connection. */
export function mayUse(row: ConnectionRow, { principal, creator }: Pick<TriggerRow, "principal" | "creator">): boolean {
  const isOwn = principal === creator || principal === FLEET.principal;
  return (isOwn && !creator.startsWith(AGENT_PREFIX)) || matchesAny(row.allowedPrincipals, principal);
}

/** Why a subscription gets no more events from its connection, or empty. */
export function shutOutReason(row: ConnectionRow, subscription: Pick<TriggerRow, "principal" | "creator">): string {
  if (mayUse(row, subscription)) return "";
  return `connection ${quote(row.name)} is no longer allowed to ${quote(subscription.principal)}; an admin can add that to the principals that it allows`;
}

export function maySee(row: ConnectionRow, caller: Caller): boolean {
  const { principal } = caller;
  return !isRestricted(caller) || row.requester === principal || matchesAny(row.allowedPrincipals, principal);
}

export function connectionMessage(row: ConnectionRow): Connection {
  const pending = row.secret === null;
  return create(ConnectionSchema, {
    connectionId: row.id,
    name: row.name,
    provider: Provider[row.provider],
    pending,
    allowedPrincipals: [...row.allowedPrincipals],
    webhookPath: pending ? "" : `${WEBHOOK_PREFIX}${row.id}`,
    requester: row.requester ?? "",
    requestReason: row.requestReason,
    oldSecretExpireTime: timestampOf(row.oldSecretExpireTime),
    createTime: timestampOf(row.createTime),
  });
}
