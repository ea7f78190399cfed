import { toJson } from "@bufbuild/protobuf";
import { timestampDate, ValueSchema } from "@bufbuild/protobuf/wkt";
import { type Caller, groupOf } from "../../api/caller.js";
import { SECOND } from "../../api/fields.js";
import { DEFAULT_BACKOFF } from "../../core/commands/task-state.js";
import { countOf } from "../../core/words.js";
import type { Schedule, Subscription } from "../../gen/caproute/v1/trigger_pb.js";
import { attemptTermsOf } from "../../scheduling/tasks/terms.js";
import type { TermFields } from "../triggers/shared/terms.js";

/** Whole and quoted, with invisible characters spelt out, so that an agent's text cannot pass for the server's. */
export function exactly(value: unknown): string {
  const escaped = (mark: string): string => `\\u{${mark.codePointAt(0)?.toString(16)}}`;
  return JSON.stringify(value).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, escaped);
}

/** The terms as they will be, defaults included. They have been checked. */
function termSentences(fields: TermFields): string[] {
  const { timeout, maxAttempts, backoff, ttl, maxWait, waitForAgent } = attemptTermsOf(fields);
  const { initial, most } = backoff ?? DEFAULT_BACKOFF;
  const { priority, labels, delegationScope, preferredAgents, excludedAgents, costs, affinityKey } = fields;
  const seconds = (millis: number): string => `${millis / SECOND} s`;
  const length = timeout === undefined ? "with no time limit" : `of at most ${seconds(timeout)}`;
  const queued = `may be queued for ${seconds(maxWait)}${waitForAgent ? ", after any refusal" : ""}`;
  return [
    `Each task gets ${countOf(maxAttempts, "attempt")} ${length}.`,
    `An attempt ${queued}, and lives ${seconds(ttl)} without a renewal.`,
    maxAttempts > 1 && `The pause after an error grows from ${seconds(initial)} to ${seconds(most)}.`,
    priority !== 0 && `Each task, and all that it delegates, has priority ${priority}.`,
    Object.keys(labels).length > 0 && `Each task has the labels ${exactly(labels)}.`,
    delegationScope && `Each task may delegate only what matches ${exactly(delegationScope.capabilities)}.`,
    preferredAgents.length > 0 && `Within the group, ${exactly(preferredAgents)} are tried first.`,
    excludedAgents.length > 0 && `Within the group, ${exactly(excludedAgents)} are left out.`,
    Object.keys(costs).length > 0 && `Each task counts against quotas with the costs ${exactly(costs)}.`,
    affinityKey !== "" && `Each task has the affinity key ${exactly(affinityKey)}.`,
  ].filter((sentence) => typeof sentence === "string");
}

function taskSentences(trigger: Schedule | Subscription, caller: Caller): string[] {
  const { workloadId, requiredCapabilities, description } = trigger;
  const need = workloadId ? `the requirement of workload ${exactly(workloadId)}` : exactly(requiredCapabilities);
  return [
    `Each task needs ${need}, goes to the group ${exactly(groupOf(caller))}, and runs as ${exactly(caller.principal)}.`,
    ...termSentences(trigger),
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
