// What an export says of triggers: names in place of ids, and no default, secret or read-only field.

import type { JsonObject, MessageInitShape } from "@bufbuild/protobuf";
import { type Caller, FLEET, seesPayloads } from "../../api/caller.js";
import { timestampOf } from "../../api/fields.js";
import {
  type ConnectionSchema,
  type EventTypeSchema,
  Provider,
  type ScheduleSchema,
  type SubscriptionSchema,
} from "../../gen/caproute/v1/trigger_pb.js";
import type { ConnectionRow } from "../../store/entities/connections.js";
import type { EventTypeRow, ScheduleRow, SubscriptionRow, TriggerRow } from "../../store/entities/triggers.js";
import type { Transaction } from "../../store/transaction.js";
import { termFields } from "./shared/terms.js";
import { readWorkloadNames } from "./shared/workload-name.js";
import { mappingMessage } from "./subscriptions/message.js";
import { readConnections } from "./subscriptions/source.js";

function unlessEmpty(json: string): JsonObject | undefined {
  return json === "{}" ? undefined : JSON.parse(json);
}

async function readSharedFields(transaction: Transaction, rows: readonly TriggerRow[]) {
  const workloads = await readWorkloadNames(
    transaction,
    rows.map(({ workloadId }) => workloadId),
  );
  return (row: TriggerRow) => ({
    name: row.name ?? row.id,
    description: row.description,
    requiredCapabilities: [...row.requirements],
    workload: workloads.get(row.workloadId) ?? row.workloadId ?? "",
    agent: row.pin ?? "",
    principal: row.principal === FLEET.principal ? "" : row.principal,
    paused: row.paused,
    ...termFields(row.terms),
  });
}

export async function scheduleEntries(
  transaction: Transaction,
  rows: readonly ScheduleRow[],
  caller: Caller,
): Promise<MessageInitShape<typeof ScheduleSchema>[]> {
  const sharedFields = await readSharedFields(transaction, rows);
  return rows.map((row) => ({
    ...sharedFields(row),
    cron: row.cron,
    timeZone: row.timeZone === "UTC" ? "" : row.timeZone,
    startTime: timestampOf(row.startTime),
    endTime: timestampOf(row.endTime),
    input: seesPayloads(caller) ? unlessEmpty(row.input) : undefined,
    // No schedule has this etag, so applying a viewer's export cannot erase an input.
    etag: seesPayloads(caller) || row.input === "{}" ? "" : "its-input-is-only-exported-for-admins",
    allowOverlap: row.allowOverlap,
  }));
}

export async function subscriptionEntries(
  transaction: Transaction,
  rows: readonly SubscriptionRow[],
  caller: Caller,
): Promise<MessageInitShape<typeof SubscriptionSchema>[]> {
  const sharedFields = await readSharedFields(transaction, rows);
  const ids = new Set(rows.map(({ connectionId }) => connectionId));
  const connectionOf = await readConnections(transaction.em, transaction.namespace, [...ids]);
  return rows.map((row) => ({
    ...sharedFields(row),
    connection: connectionOf(row.connectionId)?.name,
    eventType: row.eventType,
    filter: { ...row.filter },
    inputMapping: mappingMessage(row.inputMapping, caller),
  }));
}

export function connectionEntries(rows: readonly ConnectionRow[]): MessageInitShape<typeof ConnectionSchema>[] {
  return rows.map(({ name, provider, allowedPrincipals }) => ({
    name,
    provider: Provider[provider],
    allowedPrincipals: [...allowedPrincipals],
  }));
}

export function eventTypeEntries(rows: readonly EventTypeRow[]): MessageInitShape<typeof EventTypeSchema>[] {
  return rows.map(({ name, description, sample }) => ({ name, description, samplePayload: unlessEmpty(sample) }));
}
