import type { MessageInitShape } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { normaliseName } from "../../core/capability/normalise.js";
import { assignmentsOf } from "../../core/commands/end-lease.js";
import { existingAgent } from "../../core/commands/put-agent.js";
import { registeredAgent } from "../../core/commands/registration.js";
import type { Change, LeaseRow } from "../../core/fleet/rows.js";
import type { WatchAssignmentsRequest, WatchAssignmentsResponseSchema } from "../../gen/caproute/v1/task_pb.js";
import { checkMayActFor } from "../agents/access.js";
import type { Context } from "../context.js";
import { SECOND } from "../fields.js";
import { asSeenBy } from "../leases/assignee-view.js";
import { routeMessage } from "../leases/message.js";
import type { Call } from "../service.js";
import { watchChanges } from "../watch.js";
import { readPayload } from "./payload.js";

const KEEPALIVE = 10 * SECOND;

type Event = MessageInitShape<typeof WatchAssignmentsResponseSchema>;

function topicOf({ table, key, before, row }: Change): string | undefined {
  if (table === "agent") return before?.registrationId === row?.registrationId ? undefined : key;
  const beginsOrEnds = table === "lease" && row?.terms.taskId !== undefined && before?.state !== row.state;
  return beginsOrEnds ? row.agent : undefined;
}

/** Streams each agent's assignments. The leases are the only record of them, so any replica can, from any moment. */
export function assignmentStreams(
  context: Context,
): (request: WatchAssignmentsRequest, call: Call) => AsyncIterable<Event> {
  const watch = watchChanges(context, topicOf);

  async function assignment({ namespace, caller }: Call, lease: LeaseRow, now: number): Promise<Event> {
    const { taskId = "", labels } = lease.terms;
    const value = {
      taskId,
      leaseId: lease.id,
      input: (await readPayload(context, namespace, taskId)).input,
      route: routeMessage(asSeenBy(caller, lease).route),
      matchedCapabilities: [...lease.matched],
      attempt: lease.terms.attempt,
      ttl: durationFromMs(lease.ttl),
      timeLeft: durationFromMs(lease.expireTime - now),
      slot: lease.slot,
      fencingToken: BigInt(lease.fencingToken),
      traceparent: lease.terms.traceparent,
      labels: { ...labels },
    };
    return { event: { case: "assignment", value } };
  }

  return async function* (request, call) {
    const { namespace } = call;
    const name = normaliseName(request.agentName, "agent_name");
    const sent = new Set<string>();
    const open = (leaseIds: Iterable<string>): Event => ({
      event: { case: "open", value: { leaseIds: [...leaseIds] } },
    });

    async function* catchUp(): AsyncIterable<Event> {
      const { leases, now } = await context.turns.read(namespace, (fleet, now) => {
        checkMayActFor(call.caller, fleet, name);
        const { row } = existingAgent(fleet, name);
        if (row.source === "CODE" || request.registrationId !== "")
          registeredAgent(fleet, name, request.registrationId);
        return { leases: assignmentsOf(fleet, name), now };
      });
      const unsent = leases.filter(({ id }) => !sent.has(id));
      sent.clear();
      for (const { id } of leases) sent.add(id);
      yield open(sent);
      for (const lease of unsent) yield assignment(call, lease, now);
    }

    async function* follow({ table, row }: Change): AsyncIterable<Event> {
      if (table !== "lease" || !row) return;
      if (row.state !== "ACTIVE") {
        const value = { leaseId: row.id, reason: row.endReason ?? "its lease was released" };
        if (sent.delete(row.id)) yield { event: { case: "ended", value } };
      } else if (!sent.has(row.id)) {
        sent.add(row.id);
        yield assignment(call, row, row.createTime);
      }
    }

    const changes = watch(call, name);
    try {
      yield* catchUp();
      for (let spoke = performance.now(); ; ) {
        const news = await changes.next(Math.max(0, spoke + KEEPALIVE - performance.now()));
        changes.checkOpen();
        if (news.reloaded || news.changes.some(({ table }) => table === "agent")) yield* catchUp();
        else for (const change of news.changes) yield* follow(change);
        if (performance.now() - spoke < KEEPALIVE - 1) continue;
        spoke = performance.now();
        yield open(sent);
      }
    } finally {
      changes.end();
    }
  };
}
