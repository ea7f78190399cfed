import { randomUUID } from "node:crypto";
import { create, type JsonObject } from "@bufbuild/protobuf";
import { durationMs } from "@bufbuild/protobuf/wkt";
import { normaliseRequirements } from "../../core/capability/normalise.js";
import { PatternIndex } from "../../core/capability/pattern-index.js";
import { type Task, TaskSchema, TaskState } from "../../gen/caproute/v1/task_pb.js";
import { onAbort, Stop, unlessAborted } from "../abort.js";
import { cancelled, checked, invalidOption } from "../error.js";
import { checkOptions, type Keys } from "../known-keys.js";
import type { Requirements } from "../lease-calls.js";
import { payloadOf } from "../payload.js";
import type { DispatchOptions, TaskCalls } from "../task-calls.js";
import type { Amounts } from "../usage.js";
import { type Capabilities, checkedPattern } from "./capabilities.js";
import { delegationFrom } from "./delegation.js";
import { type AgentTask, type GivenTask, messageOf, runHandler } from "./handler.js";
import { type Appended, progressTo } from "./outbox.js";

type StandIn = (input: JsonObject) => object | Promise<object>;

export interface TestOptions
  extends Partial<
    Pick<AgentTask, "principal" | "attempt" | "maxAttempts" | "labels" | "traceparent" | "signal" | "lastCheckpoint">
  > {
  /** Stand-ins for other agents, by pattern. One that throws fails its task, and work that matches none is unroutable. */
  readonly delegates?: Readonly<Record<string, StandIn>>;
}

const TEST_KEYS: Keys<TestOptions> = {
  delegates: true,
  principal: true,
  attempt: true,
  maxAttempts: true,
  labels: true,
  traceparent: true,
  signal: true,
  lastCheckpoint: true,
};

interface ChildRecord {
  readonly requirements: readonly string[];
  readonly input: JsonObject;
}

export interface TestResult {
  /** Set if the task succeeded. */
  readonly output?: JsonObject;
  /** Set if it failed. */
  readonly error?: string;
  /** True if it threw a `FinalError`, so that the task would not be tried again. */
  readonly final?: boolean;
  /** The wait that its `RetryLaterError` asked for, as the server would be told. */
  readonly retryAfterMs?: number;
  /** The sums of what it reported with `reportUsed`. */
  readonly used?: Amounts;
  /** What it emitted, if anything. */
  readonly events?: readonly JsonObject[];
  /** The last checkpoint that it stored, if any. */
  readonly checkpoint?: JsonObject;
  readonly delegations: readonly ChildRecord[];
  readonly handOffs: readonly ChildRecord[];
}

function requirementsOf(given: Requirements): string[] {
  return checked("requirements", (field) => normaliseRequirements([given].flat(), field));
}

function callsTo(delegates: TestOptions["delegates"], delegations: ChildRecord[], handOffs: ChildRecord[]): TaskCalls {
  const standIns = new PatternIndex<StandIn>();
  for (const [pattern, standIn] of Object.entries(delegates ?? {})) standIns.add(checkedPattern(pattern), standIn);

  function note(records: ChildRecord[], wanted: Requirements, given: object = {}, { signal }: DispatchOptions = {}) {
    if (signal?.aborted) throw cancelled(signal);
    const [requirements, input] = [requirementsOf(wanted), payloadOf(given, "input")];
    records.push({ requirements, input });
    const route = { requiredCapabilities: requirements };
    return create(TaskSchema, { taskId: randomUUID(), state: TaskState.RUNNING, route, input: structuredClone(input) });
  }

  async function answer(task: Task): Promise<Task> {
    const standIn = standIns.match(task.route?.requiredCapabilities[0] ?? "")[0]?.value;
    if (!standIn) return { ...task, state: TaskState.UNROUTABLE, error: "nothing in `delegates` matches it" };
    try {
      return { ...task, state: TaskState.SUCCEEDED, output: payloadOf(await standIn(task.input ?? {}), "output") };
    } catch (error) {
      return { ...task, state: TaskState.FAILED, error: messageOf(error) };
    }
  }

  return {
    dispatch: async (...call) => note(handOffs, ...call),
    async runTask(requirements, input, options) {
      const ended = answer(note(delegations, requirements, input, options));
      return options?.signal ? unlessAborted(ended, options.signal) : ended;
    },
  };
}

/** Runs one task in memory. Throws if the agent would not be given it. */
export async function runTrial(
  capabilities: Capabilities,
  maxOutputBytes: number,
  wanted: Requirements,
  input: object = {},
  options: TestOptions = {},
): Promise<TestResult> {
  checkOptions(options, TEST_KEYS);
  const {
    delegates,
    principal = "test",
    attempt = 1,
    maxAttempts = attempt,
    labels = {},
    traceparent,
    signal,
  } = options;
  const requirements = requirementsOf(wanted);
  const missing = requirements.filter((requirement) => capabilities.bestFor(requirement) === undefined);
  const handler = capabilities.handlerOf(capabilities.bestFor(requirements[0] ?? "") ?? "");
  if (!handler || missing.length > 0)
    throw invalidOption("requirements", `has ${missing.join(", ")}, which no capability of this agent matches`);
  const delegations: ChildRecord[] = [];
  const handOffs: ChildRecord[] = [];
  const over = new Stop();
  const leaseId = randomUUID();
  const events: JsonObject[] = [];
  let checkpoint: JsonObject | undefined;
  async function send(appended: Appended): Promise<void> {
    for (const event of appended.events) events.push(event);
    checkpoint = appended.checkpoint ?? checkpoint;
  }
  const progress = progressTo(() => ({ maxBytes: maxOutputBytes, pace: async () => {}, send }), over);
  const task: GivenTask = {
    ...{ id: randomUUID(), leaseId, requirements, principal, attempt, maxAttempts, labels, slot: 0, fencingToken: 1n },
    input: payloadOf(input, "input"),
    traceparent,
    lastCheckpoint: options.lastCheckpoint && payloadOf(options.lastCheckpoint, "lastCheckpoint"),
    emit: progress.emit,
    checkpoint: progress.checkpoint,
    ...delegationFrom(callsTo(delegates, delegations, handOffs), leaseId, over),
  };
  const unwatch = onAbort(signal, () => over.abort(() => signal?.reason));
  const { result, final, retryAfter, used } = await progress.finish(
    await runHandler(handler, task, over, maxOutputBytes),
  );
  unwatch();
  over.abort(() => undefined);
  return {
    ...(result.case === "output" ? { output: result.value } : { error: result.value }),
    ...(final && { final }),
    ...(retryAfter && { retryAfterMs: durationMs(retryAfter) }),
    ...(used && { used }),
    ...(events.length > 0 && { events }),
    ...(checkpoint && { checkpoint }),
    delegations,
    handOffs,
  };
}
