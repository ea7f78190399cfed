import { isDeepStrictEqual } from "node:util";
import { Artifact, Message, type Part, type StreamResponse, TaskState, TaskStatus } from "@a2a-js/sdk";
import { FinalError } from "../../sdk/work-errors.js";

const UNDER_WAY = [TaskState.TASK_STATE_UNSPECIFIED, TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING];

export function textOf(parts: readonly Part[] = [], between = ""): string {
  return parts.flatMap(({ content }) => (content?.$case === "text" ? [content.value] : [])).join(between);
}

/** The agent's own ids mean nothing to a caller, who gets signed ones with the output. */
function withoutIds(message: Message): Message {
  return { ...message, taskId: "", contextId: "", referenceTaskIds: [] };
}

/** A text that came in a thousand pieces is one part. */
function join(parts: Part[], more: readonly Part[]): Part[] {
  for (const part of more) {
    const last = parts.at(-1);
    const isText = last?.content?.$case === "text" && part.content?.$case === "text";
    if (last && isText && isDeepStrictEqual({ ...last, content: 0 }, { ...part, content: 0 }))
      parts[parts.length - 1] = { ...last, content: { $case: "text", value: textOf([last]) + textOf([part]) } };
    else parts.push(part);
  }
  return parts;
}

/** What `now` adds to `before`, if it only adds. */
function addedTo(before: readonly Part[], now: readonly Part[]): Part[] | undefined {
  const at = before.length - 1;
  const [last, grown] = [before[at], now[at]];
  if (!last || !grown || !isDeepStrictEqual(before.slice(0, at), now.slice(0, at))) return undefined;
  const rest = now.slice(at + 1);
  if (isDeepStrictEqual(last, grown)) return rest;
  const [had, has] = [textOf([last]), textOf([grown])];
  if (had === "" || !has.startsWith(had)) return undefined;
  return [{ ...grown, content: { $case: "text", value: has.slice(had.length) } }, ...rest];
}

const sizeOf = (artifact: Artifact): number => JSON.stringify(Artifact.toJSON(artifact)).length;

/** An A2A task as its updates have shown it, whether they were streamed or polled. */
export class Progress {
  contextId = "";
  status: TaskStatus | undefined;
  readonly #artifacts = new Map<string, { artifact: Artifact; bytes: number }>();
  #bytes = 0;

  constructor(
    /** Empty until the agent names it, and for a plain message. */
    public taskId: string,
    private readonly maxBytes: number,
  ) {}

  /** Whether the agent has stopped working on it, for good or for an answer. */
  get isSettled(): boolean {
    return this.status !== undefined && !UNDER_WAY.includes(this.status.state);
  }

  get artifacts(): Artifact[] {
    return Array.from(this.#artifacts.values(), ({ artifact }) => artifact);
  }

  /** Gives the events for what is new in an update. */
  *take({ payload }: StreamResponse): Generator<object> {
    if (!payload) throw new Error("it sent an update that is not A2A");
    const { $case, value } = payload;
    const taskId = $case === "task" ? value.id : value.taskId;
    if (!taskId && $case !== "message") throw new Error("it sent an update that names no task");
    if (taskId && this.taskId && taskId !== this.taskId) throw new Error("it sent an update of another task");
    this.taskId ||= taskId;
    this.contextId = value.contextId || this.contextId;
    if ($case === "message") {
      // Within a task's stream a message is a remark, and otherwise the whole answer.
      const state = this.status && !this.isSettled ? this.status.state : TaskState.TASK_STATE_COMPLETED;
      yield* this.#takeStatus({ state, message: value, timestamp: undefined });
    } else if ($case === "artifactUpdate") {
      if (!value.artifact) throw new Error("it sent an artifact's update without the artifact");
      yield this.#takeArtifact(value.artifact, value.append, value.lastChunk);
    } else {
      if (!value.status || value.status.state === TaskState.UNRECOGNIZED)
        throw new Error("it sent a task in no known state");
      const lastChunk = value.status.state === TaskState.TASK_STATE_COMPLETED;
      if ($case === "task") for (const artifact of value.artifacts ?? []) yield* this.#takeWhole(artifact, lastChunk);
      yield* this.#takeStatus(value.status);
    }
  }

  *#takeStatus(status: TaskStatus): Generator<object> {
    const isNew = !isDeepStrictEqual(status, this.status);
    this.status = status;
    if (!isNew || this.isSettled) return;
    const message = status.message && withoutIds(status.message);
    yield { text: textOf(message?.parts, "\n") || undefined, status: TaskStatus.toJSON({ ...status, message }) };
  }

  *#takeWhole(artifact: Artifact, lastChunk: boolean): Generator<object> {
    const before = this.#artifacts.get(artifact.artifactId)?.artifact.parts;
    const parts = join([], artifact.parts);
    if (isDeepStrictEqual(before, parts)) return;
    const added = before && addedTo(before, parts);
    yield this.#takeArtifact({ ...artifact, parts: added ?? parts }, added !== undefined, lastChunk);
  }

  #takeArtifact(piece: Artifact, append: boolean, lastChunk: boolean): object {
    const stored = this.#artifacts.get(piece.artifactId);
    const before = append ? stored?.artifact : undefined;
    const count = before?.parts.length ?? 0;
    const parts = join(before?.parts ?? [], piece.parts);
    const { name, description, metadata } = piece;
    const artifact = before
      ? { ...before, parts, name: name || before.name, description: description || before.description }
      : { ...piece, parts };
    if (before && metadata) artifact.metadata = { ...before.metadata, ...metadata };
    const isMerged = before && parts.length === count && !metadata;
    const added = isMerged ? textOf(piece.parts).length : sizeOf(piece);
    const bytes = added + (before && stored ? stored.bytes : 0);
    this.#bytes += bytes - (stored?.bytes ?? 0);
    // An estimate that bounds memory. The output itself is measured at the end.
    if (this.#bytes > 4 * this.maxBytes || added > this.maxBytes)
      throw new FinalError(`the A2A agent's artifacts are over the ${this.maxBytes} bytes that an output may have`);
    this.#artifacts.set(piece.artifactId, { artifact, bytes });
    const text = textOf(piece.parts) || undefined;
    return { text, artifact: Artifact.toJSON(piece), append: append === true, lastChunk: lastChunk === true };
  }
}

export function jsonOfMessage(message: Message | undefined): unknown {
  return message && Message.toJSON(withoutIds(message));
}
