import { setTimeout as sleep } from "node:timers/promises";
import { Artifact, type Message, SendMessageConfiguration, type StreamResponse, TaskState } from "@a2a-js/sdk";
import {
  ContentTypeNotSupportedError,
  RequestMalformedError,
  TaskNotFoundError,
  UnsupportedOperationError,
} from "@a2a-js/sdk/errors";
import { onAbort } from "../../sdk/abort.js";
import { FinalError, isRetryLater } from "../../sdk/work-errors.js";
import type { Ids } from "./a2a-ids.js";
import { type Link, plainError } from "./a2a-link.js";
import { messageFor } from "./a2a-message.js";
import { jsonOfMessage, Progress, textOf } from "./a2a-progress.js";
import { type Call, PROBE_MS, Reported, Unreachable, within } from "./outside.js";

const FIRST_POLL_MS = 100;
const LONGEST_POLL_MS = 2_000;
/** Giving up on a task that still runs would have it done twice. */
const MOST_FAILED_POLLS = 5;
/** How long a cancel waits for the agent to name its task, and then for its answer. */
const CANCEL_MS = 2_000;

/** A link is replaced when its card changes or its channel fails, so a long task asks for it each time. */
type CurrentLink = () => Link;

function optionsOf({ headers }: Link, { traceparent }: Call, signal: AbortSignal) {
  return { signal, serviceParameters: traceparent ? { ...headers, traceparent } : headers };
}

function isCallersFault(error: unknown, message: Message): boolean {
  if (error instanceof RequestMalformedError || error instanceof ContentTypeNotSupportedError) return true;
  return message.taskId !== "" && (error instanceof TaskNotFoundError || error instanceof UnsupportedOperationError);
}

/** Sends the message, and takes updates for as long as the agent gives them unasked. */
async function send(link: Link, message: Message, progress: Progress, call: Call): Promise<void> {
  // A task that the agent has not named yet cannot be cancelled, so its first update is worth a short wait.
  const cut = new AbortController();
  const unwatch = onAbort(call.signal, () => setTimeout(() => cut.abort(), progress.taskId ? 0 : CANCEL_MS).unref());
  // An answer's immediate reply could be the task as it was, still asking its question.
  const returnImmediately = !link.chosen.streaming && !message.taskId;
  const configuration = SendMessageConfiguration.fromJSON({ returnImmediately });
  const request = { tenant: "", message, configuration, metadata: undefined };
  try {
    for await (const update of link.client.sendMessageStream(request, optionsOf(link, call, cut.signal))) {
      await take(update, progress, call);
      // A stream, too, may open with the task as it was.
      if (progress.isSettled && !(message.taskId && update.payload?.$case === "task")) return;
    }
  } catch (thrown) {
    const error = plainError(thrown);
    if (!progress.status && isCallersFault(error, message))
      throw new FinalError(`the A2A agent refused the message: ${(error as Error).message}`);
    // Proxies cut long streams, and the task goes on.
    if (!(error instanceof Unreachable && progress.status)) throw error;
    progress.status = undefined;
  } finally {
    unwatch();
  }
}

async function take(update: StreamResponse, progress: Progress, call: Call): Promise<void> {
  for (const event of progress.take(update)) await call.emit(event);
  call.signal.throwIfAborted();
}

async function poll(current: CurrentLink, progress: Progress, call: Call): Promise<void> {
  if (!progress.taskId) throw new Error("its stream ended without an answer");
  const request = { tenant: "", id: progress.taskId, historyLength: 0 };
  for (let restMs = FIRST_POLL_MS, failures = 0; !progress.isSettled; ) {
    await sleep(restMs, undefined, { signal: call.signal });
    restMs = Math.min(restMs * 1.5, LONGEST_POLL_MS);
    const link = current();
    try {
      const value = await within(
        PROBE_MS,
        (signal) => link.client.getTask(request, optionsOf(link, call, signal)),
        call.signal,
      );
      await take({ payload: { $case: "task", value } }, progress, call);
      failures = 0;
    } catch (thrown) {
      const error = plainError(thrown);
      if (isRetryLater(error)) restMs = Math.min(Math.max(restMs, error.retryAfterMs ?? 0), 60_000);
      else if (!(error instanceof Unreachable)) throw error;
      // Never as `Unsent`: the message did arrive.
      else if (++failures >= MOST_FAILED_POLLS) throw new Unreachable(error.message);
    }
  }
}

function outputOf(progress: Progress, call: Call, ids: Ids, statedContext: string): object {
  const { artifacts, status, taskId, contextId } = progress;
  const said = textOf(status?.message?.parts, "\n");
  const words = (what: string): string => `the A2A agent ${what}${said && `: ${said}`}`;
  const texts = artifacts.map(({ parts }) => textOf(parts)).filter((text) => text !== "");
  const isAsStated = statedContext !== "" && ids.context(statedContext) === contextId;
  const output = {
    text: texts.join("\n") || said,
    artifacts: artifacts.map(Artifact.toJSON),
    message: jsonOfMessage(status?.message),
    contextId: isAsStated ? statedContext : (contextId && ids.sign("context", contextId)) || undefined,
    taskId: taskId ? ids.sign("task", taskId) : undefined,
  };
  switch (status?.state) {
    case TaskState.TASK_STATE_COMPLETED:
      return output;
    case TaskState.TASK_STATE_INPUT_REQUIRED:
      return { ...output, state: "input-required", text: said || output.text, agent: call.agentName };
    case TaskState.TASK_STATE_REJECTED:
      throw new FinalError(words("rejected the task"));
    case TaskState.TASK_STATE_AUTH_REQUIRED:
      throw new FinalError(words("asks for authentication, which a bridge cannot give"));
    default:
      throw new Reported(words(status?.state === TaskState.TASK_STATE_CANCELED ? "cancelled the task" : "failed"));
  }
}

export async function callSkill(current: CurrentLink, skill: string, ids: Ids, call: Call): Promise<object> {
  const { message, statedContext } = messageFor(call.input, skill, ids);
  const progress = new Progress(message.taskId, call.maxOutputBytes);
  try {
    await send(current(), message, progress, call);
    if (!progress.isSettled) await poll(current, progress, call);
    return outputOf(progress, call, ids, statedContext);
  } catch (error) {
    // An answer that the agent did not take leaves its question open, for the next attempt.
    const isLeftOpen = message.taskId && !progress.status && !call.signal.aborted;
    const hasEnded = progress.isSettled && progress.status?.state !== TaskState.TASK_STATE_AUTH_REQUIRED;
    if (progress.taskId && !isLeftOpen && !hasEnded) {
      const [link, request] = [current(), { tenant: "", id: progress.taskId, metadata: undefined }];
      await within(CANCEL_MS, (signal) => link.client.cancelTask(request, optionsOf(link, call, signal))).catch(
        () => {},
      );
    }
    throw error;
  }
}
