// A stream is committed as open before it sends anything, and says what it has sent when it is committed as closed.
// So once an agent has no open stream, its assignments past `sentThrough` are proved never to have reached it.

import type { Draft } from "../fleet/draft.js";
import type { Fleet } from "../fleet/fleet.js";
import type { StreamsRow } from "../fleet/rows/agents.js";
import type { WaitingCall } from "../fleet/rows/work.js";
import { Rejection } from "../rejection.js";
import { atOnce, type Sliced } from "../slices.js";
import { quote } from "../words.js";
import { assignmentsOf, returnAssignment } from "./end-lease.js";

const MOST_STREAMS = 64;

export function isOpen(streams: StreamsRow | null | undefined, streamId: string): boolean {
  return streams?.open.some(({ id }) => id === streamId) === true;
}

function setClosed(draft: Draft, agent: string, streamClosed: boolean): void {
  const row = draft.fleet.get("agent", agent);
  if (row && row.streamClosed !== streamClosed) draft.put("agent", { ...row, streamClosed });
}

export function openStream(draft: Draft, agent: string, streamId: string): void {
  // Until its first stream, an agent may have found its assignments in some other way.
  const streams = draft.fleet.streams.get(agent) ?? { agent, open: [], sentThrough: draft.sequence };
  if (isOpen(streams, streamId)) return;
  if (streams.open.length >= MOST_STREAMS)
    throw new Rejection("OVERLOADED", `agent ${quote(agent)} has ${MOST_STREAMS} assignment streams open; close some`);
  draft.put("streams", { ...streams, open: [...streams.open, { id: streamId, replica: draft.replica }] });
  setClosed(draft, agent, false);
}

function hasDelegated(fleet: Fleet, leaseId: string): boolean {
  return fleet.leasesBelow.get(leaseId).size + fleet.waitersBelow.get(leaseId).size > 0;
}

function* close(draft: Draft, agent: string, closes: (stream: WaitingCall) => boolean, sent: number): Sliced<void> {
  const { fleet } = draft;
  const streams = fleet.streams.get(agent);
  if (!streams?.open.some(closes)) return;
  const open = streams.open.filter((stream) => !closes(stream));
  const sentThrough = Math.max(streams.sentThrough, sent);
  draft.put("streams", { agent, open, sentThrough });
  if (open.length > 0) return;
  setClosed(draft, agent, true);
  for (const lease of assignmentsOf(fleet, agent))
    if (lease.fencingToken > sentThrough && !hasDelegated(fleet, lease.id))
      yield returnAssignment(draft, lease, {
        code: "UNSENT",
        text: `the stream of ${agent} closed before the assignment was sent`,
      });
}

/** `sent` is the highest fencing token that the stream may have sent. It must send nothing more. */
export function closeStream(draft: Draft, agent: string, streamId: string, sent: number): Sliced<void> {
  return close(draft, agent, ({ id }) => id === streamId, sent);
}

/** Nobody knows what a dead replica sent, so it may have sent everything. */
export function closeStreamsOn(draft: Draft, agent: string, replica: string): void {
  atOnce(close(draft, agent, (stream) => stream.replica === replica, draft.sequence));
}

/** An agent that renews an assignment has heard of it, in whatever way. */
export function noteHeard(draft: Draft, agent: string, fencingToken: number): void {
  const streams = draft.fleet.streams.get(agent);
  if (streams && streams.sentThrough < fencingToken) draft.put("streams", { ...streams, sentThrough: fencingToken });
}
