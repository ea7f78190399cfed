import { create } from "@bufbuild/protobuf";
import { matchesAny } from "../../../core/capability/match.js";
import { Rejection } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import { type Connection, ConnectionSchema, Provider } from "../../../gen/caproute/v1/trigger_pb.js";
import type { Lookup } from "../../../turn/command.js";
import { AGENT_PREFIX, type Caller, isRestricted } from "../../caller.js";
import { timestampOf } from "../../fields.js";
import type { TriggerRow } from "../entities.js";
import { ConnectionEntity, type ConnectionRow } from "./entities.js";

export const WEBHOOK_PREFIX = "/webhooks/";

export function connectionLookup(property: "name" | "id", value: string): Lookup {
  return { entity: ConnectionEntity, by: { property, values: [value] } };
}

export function connectionNotFound(name: string, field: string): Rejection {
  return new Rejection(
    "CONNECTION_NOT_FOUND",
    `${field} ${quote(name)} does not exist, or is not allowed to you; list the connections for their names`,
    { field },
  );
}

/** Only admins and agents create subscriptions, and an admin's own may use any connection. */
export function mayUse(row: ConnectionRow, { principal, creator }: Pick<TriggerRow, "principal" | "creator">): boolean {
  return (principal === creator && !creator.startsWith(AGENT_PREFIX)) || matchesAny(row.allowedPrincipals, principal);
}

export function maySee(row: ConnectionRow, caller: Caller): boolean {
  const { principal } = caller;
  return !isRestricted(caller) || row.requester === principal || matchesAny(row.allowedPrincipals, principal);
}

export function connectionMessage(row: ConnectionRow, caller: Caller): Connection {
  const pending = row.secret === null;
  const brief = { connectionId: row.id, name: row.name, provider: Provider[row.provider], pending };
  if (isRestricted(caller)) return create(ConnectionSchema, brief);
  return create(ConnectionSchema, {
    ...brief,
    allowedPrincipals: [...row.allowedPrincipals],
    webhookPath: pending ? "" : `${WEBHOOK_PREFIX}${row.id}`,
    requester: row.requester ?? "",
    requestReason: row.requestReason,
    createTime: timestampOf(row.createTime),
  });
}
