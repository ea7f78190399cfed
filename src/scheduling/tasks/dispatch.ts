import { isDeepStrictEqual } from "node:util";
import type { Context } from "../../api/context.js";
import { ifSet, timeOf } from "../../api/fields.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Call } from "../../api/service.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { rememberedTask, type TaskRequest } from "../../core/commands/tasks.js";
import type { TaskRow } from "../../core/fleet/rows/work.js";
import { invalid } from "../../core/rejection.js";
import { checkUnchanged } from "../../core/routing/route.js";
import { atOnce } from "../../core/slices.js";
import type { Command, Turn } from "../../engine/command.js";
import type { DispatchRequest } from "../../gen/caproute/v1/task_pb.js";
import type { WorkflowRow } from "../../store/entities/catalog.js";
import { findParent, needsParent } from "../leases/history.js";
import { requestHashOf, requestKeyOf, routeRequestOf, termsOf } from "../leases/request.js";
import { taskNotFound } from "./access.js";
import { rememberChoice } from "./choice.js";
import { payloadText, weightOf } from "./payload.js";
import { readInputs, storeInput } from "./stored-payloads.js";
import { type AttemptFields, attemptTermsOf } from "./terms.js";
import { dispatchInWorkflow, findWorkflow } from "./workflow-lock.js";

export type DispatchFields = Omit<DispatchRequest, "$typeName" | "namespace" | "traceparent"> & {
  readonly traceparent?: string;
  /** The workload that the requirement is from. */
  readonly workloadId?: string;
};

/** The terms of a Dispatch that do not bear on its route. */
type TaskTermFields = AttemptFields &
  Pick<DispatchFields, "priority" | "delegationScope" | "labels" | "workflow" | "workloadId">;

/** Checks them as the caller's. `prefix` is the path of the message that holds the fields, with its dot. */
export function taskTermsOf(
  fields: TaskTermFields,
  call: Pick<Call, "caller"> & Partial<Call>,
  prefix = "",
): Omit<TaskRequest, "route" | "requestKey"> {
  const { timeout, ...attempts } = attemptTermsOf(fields, prefix);
  const workflow = ifSet(fields.workflow, `${prefix}workflow`, normaliseName);
  return { terms: { timeout, workloadId: fields.workloadId, workflow, ...termsOf(fields, call, prefix) }, ...attempts };
}

/** Checks a dispatch as its caller's. */
export async function taskRequestOf(context: Context, fields: DispatchFields, call: Call): Promise<TaskRequest> {
  const knownParent = needsParent(fields, call) ? await findParent(context, fields, call) : undefined;
  const { route, parent } = routeRequestOf(fields, call, knownParent, { forTask: true, detach: fields.detach });
  if (fields.detach && !parent) throw invalid("detach", "is set, but there is no parent_lease_id to hand off from");
  const { principal } = knownParent?.route ?? route;
  const { requestId } = fields;
  return {
    route,
    parent,
    ...taskTermsOf(fields, call),
    startTime: timeOf(fields.startTime, "start_time"),
    requestKey: requestId ? requestKeyOf("task", requestId, principal, call) : null,
    requestHash: requestId ? requestHashOf(requestId, call) : null,
  };
}

/** The command that commits a task with its input, and then whatever goes with a new one. */
export function taskCommand(
  request: TaskRequest,
  input: string,
  { workflow, onCreated }: { workflow: WorkflowRow | null; onCreated?: (turn: Turn, task: TaskRow) => void },
): Command<TaskRow> {
  return {
    weight: weightOf(input),
    run(turn) {
      const { task, created } = dispatchInWorkflow(turn.draft, request, workflow);
      if (!created) return task;
      storeInput(turn, task.id, input);
      onCreated?.(turn, task);
      return task;
    },
  };
}

/** A checked Dispatch, to run alone or in a batch. */
export class Dispatching {
  readonly #command: Command<TaskRow>;
  /** The task that its request id had made already, as of its last run. */
  #earlier: TaskRow | undefined;

  constructor(
    readonly request: TaskRequest,
    private readonly input: string,
    workflow: WorkflowRow | null,
  ) {
    const chosen = request.route.pin !== undefined && !request.parent;
    this.#command = taskCommand(request, input, {
      workflow,
      onCreated(turn, task) {
        if (chosen && task.state !== "UNROUTABLE") rememberChoice(turn, task.route);
      },
    });
  }

  get weight(): number {
    return this.#command.weight ?? 1;
  }

  get isRepeat(): boolean {
    return this.#earlier !== undefined;
  }

  run(turn: Turn): TaskRow {
    this.#earlier = undefined;
    const earlier = rememberedTask(turn.draft, this.request.requestKey);
    const task = atOnce(this.#command.run(turn));
    this.#earlier = earlier;
    return task;
  }

  /** Reads the first call's input after the turn, when it is stored even if both calls were in that turn. */
  async checkSameInput(context: Context, asker: Asker): Promise<void> {
    if (!this.#earlier) return;
    const { input } = this;
    const [first] = await readInputs(context, asker, [this.#earlier.id]);
    if (first === undefined) throw taskNotFound(this.#earlier.id);
    checkUnchanged({ input: first !== input && !isDeepStrictEqual(JSON.parse(first), JSON.parse(input)) });
  }
}

export async function dispatchingOf(context: Context, fields: DispatchFields, call: Call): Promise<Dispatching> {
  const request = await taskRequestOf(context, fields, call);
  const input = payloadText(fields.input, "input", context.limits);
  const { workflow } = request.terms;
  return new Dispatching(request, input, workflow === undefined ? null : await findWorkflow(context, call, workflow));
}

/** Makes a task, or returns the one that its request id made. `check` runs first in the turn, and may refuse. */
export async function dispatchTask(
  context: Context,
  fields: DispatchFields,
  call: Call,
  check?: (turn: Turn, request: TaskRequest) => void,
): Promise<TaskRow> {
  const dispatching = await dispatchingOf(context, fields, call);
  const task = await context.engine.submit(call.namespace, {
    weight: dispatching.weight,
    caller: call.caller,
    run(turn) {
      check?.(turn, dispatching.request);
      return dispatching.run(turn);
    },
  });
  await dispatching.checkSameInput(context, call);
  return task;
}
