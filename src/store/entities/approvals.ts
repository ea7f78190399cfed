import { EntitySchema } from "@mikro-orm/core";
import { inNamespace, json, optional, orderedText, primary, text, time } from "./columns.js";
import type { Stored } from "./namespaces.js";
import type { SubscriptionRow } from "./triggers.js";

/** The event that an approved live test waits for. */
export type LiveTest = Pick<SubscriptionRow, "connectionId" | "eventType" | "filter" | "inputMapping">;

export interface ApprovalRow {
  /** Sorts in the order of asking. */
  readonly id: string;
  /** As last written. Time ends a pending or running one without a write: see `asOf`. */
  readonly state: "PENDING" | "RUNNING" | "SUCCEEDED" | "FAILED" | "DENIED" | "EXPIRED";
  readonly tool: string;
  /** JSON text, with sorted keys. */
  readonly arguments: string;
  readonly requester: string;
  readonly tokenId: string;
  /** Those of the JWT that asked, as JSON text. */
  readonly claims: string | null;
  readonly summary: readonly string[];
  readonly nextTimes: readonly number[];
  readonly createTime: number;
  readonly expireTime: number;
  /** When time ends it, or when it ended. */
  readonly endTime: number;
  readonly decider: string | null;
  readonly decideTime: number | null;
  readonly comment: string;
  /** JSON text. */
  readonly result: string | null;
  readonly error: string | null;
  readonly liveTest: LiveTest | null;
}

export const ApprovalEntity = new EntitySchema<Stored<ApprovalRow>>({
  name: "Approval",
  properties: {
    namespace: inNamespace(),
    id: primary(orderedText()),
    state: text(),
    tool: text(),
    arguments: text(),
    requester: text(),
    tokenId: text(),
    claims: optional(text()),
    summary: json(),
    nextTimes: json(),
    createTime: time(),
    expireTime: time(),
    endTime: time(),
    decider: optional(text()),
    decideTime: optional(time()),
    comment: text(),
    result: optional(text()),
    error: optional(text()),
    liveTest: optional(json()),
  },
  indexes: [
    { name: "approval_state", properties: ["state", "endTime"] },
    { name: "approval_token", properties: ["tokenId"] },
  ],
});
