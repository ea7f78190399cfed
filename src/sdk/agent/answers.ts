import { Code } from "@connectrpc/connect";
import type { Assignment } from "../../gen/caproute/v1/task_pb.js";
import type { Stop } from "../abort.js";
import { CaprouteError, isFault } from "../error.js";
import { retrying } from "../retry.js";
import { createBell } from "./bell.js";
import { type Completion, failure, messageOf } from "./handler.js";
import type { Destination } from "./outbox.js";
import type { Session } from "./session.js";

const FAULT_REST_MS = 1_000;
const BAD_OUTPUT = [Code.InvalidArgument, Code.ResourceExhausted];

/**
 * Repeats a call until the server has answered or the attempt is over, and throws only a refusal. The call itself
 * takes no signal: its own success ends the lease, and cutting it would cost the connection.
 */
async function deliver({ closing }: Session, call: () => Promise<unknown>, over: Stop): Promise<void> {
  while (!over.aborted) {
    try {
      await retrying(call, Infinity, closing, over);
      return;
    } catch (error) {
      if (over.aborted) return;
      if (!isFault(error)) throw error;
      await createBell(over).rest(FAULT_REST_MS);
    }
  }
}

export async function complete(
  session: Session,
  assignment: Assignment,
  completion: Completion,
  over: Stop,
): Promise<void> {
  const { answers, settings } = session;
  const { taskId, leaseId } = assignment;
  const { result, used } = completion;
  if (result.case === "error") settings.log(`task ${taskId} failed: ${result.value}`);
  try {
    await deliver(session, () => answers.complete(leaseId, completion), over);
  } catch (error) {
    if (result.case === "output" && error instanceof CaprouteError && BAD_OUTPUT.includes(error.code))
      return complete(session, assignment, { ...failure(`the output was refused: ${error.message}`), used }, over);
    settings.log(`the result of task ${taskId} was refused: ${messageOf(error)}`);
  }
}

export async function decline(session: Session, { taskId, leaseId }: Assignment, over: Stop): Promise<void> {
  const { answers, settings } = session;
  settings.log(`task ${taskId} cannot start here; giving it back`);
  await deliver(session, () => answers.decline(leaseId), over).catch((error: unknown) =>
    settings.log(`task ${taskId} could not be given back: ${messageOf(error)}`),
  );
}

export function eventsOf(session: Session, { leaseId }: Assignment, over: Stop): Destination {
  const { answers, settings } = session;
  return {
    maxBytes: settings.maxOutputBytes,
    pace: answers.pace,
    async send(appended) {
      await deliver(session, () => answers.append(leaseId, appended), over);
      if (over.aborted) throw over.reason;
    },
  };
}
