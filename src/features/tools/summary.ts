import { toJson } from "@bufbuild/protobuf";
import { timestampDate, ValueSchema } from "@bufbuild/protobuf/wkt";
import type { Schedule, Subscription } from "../../gen/caproute/v1/trigger_pb.js";
import { type Caller, groupOf } from "../caller.js";

/** Whole and quoted, with invisible characters spelt out, so that an agent's text cannot pass for the server's. */
export function exactly(value: unknown): string {
  const escaped = (mark: string): string => `\\u{${mark.codePointAt(0)?.toString(16)}}`;
  return JSON.stringify(value).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, escaped);
}

function taskSentences(trigger: Schedule | Subscription, caller: Caller): string[] {
  const { workloadId, requiredCapabilities, description } = trigger;
  const need = workloadId ? `the requirement of workload ${exactly(workloadId)}` : exactly(requiredCapabilities);
  return [
    `Each task needs ${need}, goes to the group ${exactly(groupOf(caller))}, and runs as ${exactly(caller.principal)}.`,
    ...(description ? [`The agent describes it as ${exactly(description)}.`] : []),
  ];
}

export function scheduleSentences(schedule: Schedule, caller: Caller): string[] {
  const { cron, timeZone, startTime, endTime, input = {}, allowOverlap } = schedule;
  const from = startTime ? `, from ${timestampDate(startTime).toISOString()}` : "";
  const until = endTime ? `, until ${timestampDate(endTime).toISOString()}` : ", with no end";
  return [
    `It dispatches a task at the times of ${exactly(cron)} in ${exactly(timeZone || "UTC")}${from}${until}.`,
    ...taskSentences(schedule, caller),
    `Each task's input is ${exactly(input)}.`,
    `It ${allowOverlap ? "fires even" : "skips a firing"} while its last task is unfinished.`,
  ];
}

export function eventsOf({ eventType, connection, filter }: Subscription): string {
  const conditions = Object.entries(filter).map(
    ([pointer, pattern]) => `${exactly(pointer)} matches ${exactly(pattern)}`,
  );
  const where = conditions.length > 0 ? `in which ${conditions.join(" and ")}` : "with no filter";
  return `${exactly(eventType)} event from the connection ${exactly(connection)}, ${where}`;
}

export function subscriptionSentences(subscription: Subscription, caller: Caller): string[] {
  const keys = Object.entries(subscription.inputMapping).map(
    ([key, { source }]) =>
      `${exactly(key)} ${source.case === "pointer" ? `from ${exactly(source.value)}` : `as ${exactly(source.value && toJson(ValueSchema, source.value))}`}`,
  );
  return [
    `It dispatches a task for each ${eventsOf(subscription)}.`,
    ...taskSentences(subscription, caller),
    `Each task's input has ${keys.join(", ") || "the event's whole payload"}.`,
  ];
}

export function warningSentences(warnings: readonly string[]): string[] {
  return warnings.map((warning) => `Warning: ${warning}.`);
}
