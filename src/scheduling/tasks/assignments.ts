import { randomUUID } from "node:crypto";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { cleanUpAfterCall } from "../../api/clean-up.js";
import type { Context } from "../../api/context.js";
import { SECOND } from "../../api/fields.js";
import { fitting } from "../../api/page-bytes.js";
import type { Call } from "../../api/service.js";
import { type News, type Watch, watchChanges } from "../../api/watch.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { assignmentsOf } from "../../core/commands/end-lease.js";
import { existingAgent } from "../../core/commands/put-agent.js";
import { registeredAgent } from "../../core/commands/registration.js";
import { closeStream, isOpen, openStream } from "../../core/commands/streams.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Change } from "../../core/fleet/rows/tables.js";
import type { LeaseRow } from "../../core/fleet/rows/work.js";
import { Rejection, STATUS } from "../../core/rejection.js";
import type { Turn } from "../../engine/command.js";
import {
  AssignmentSchema,
  type EndedAssignmentSchema,
  type WatchAssignmentsRequest,
  type WatchAssignmentsResponseSchema,
} from "../../gen/caproute/v1/task_pb.js";
import { readCheckpoints } from "../../store/task-events/read.js";
import { checkMayActFor } from "../agents/access.js";
import { assignmentMessage } from "./assignment-message.js";
import { readInputs } from "./stored-payloads.js";

const KEEPALIVE = 10 * SECOND;
/** A stream that ended with its token counts as open for this long, so that no task is refused while the agent opens the next. */
const NEXT_TOKEN = 3 * SECOND;
/** A stream takes up this many assignments at once. */
const MOST_AT_ONCE = 256;
/** What it keeps of their inputs beyond the next, since its client may never read. A batch takes them along. */
const CHARACTERS_AHEAD = 16_384;
const CHARACTERS_IN_BATCH = 128 * 1_024;
/** So many of the largest are a few megabytes. */
const MOST_CHECKPOINTS = 16;

type Ended = MessageInitShape<typeof EndedAssignmentSchema>;
type Assignment = ReturnType<typeof assignmentMessage>;
type Event = MessageInitShape<typeof WatchAssignmentsResponseSchema>;

function topicOf({ table, key, before, row }: Change): string | undefined {
  if (table === "agent") return before?.registrationId === row?.registrationId ? undefined : key;
  if (table === "streams") return before?.open === row?.open ? undefined : key;
  const beginsOrEnds = table === "lease" && row?.terms.taskId !== undefined && before?.state !== row.state;
  return beginsOrEnds ? row.agent : undefined;
}

/** One agent's stream. The leases are the only record of assignments, so any replica can serve it, from any moment. */
class AssignmentStream {
  readonly #id = randomUUID();
  /** The assignments that it has sent or is about to, and has not seen end. */
  readonly #known = new Set<string>();
  #sentThrough = 0;
  #mayBeOpen = false;

  constructor(
    private readonly context: Context,
    private readonly call: Call,
    private readonly agent: string,
    private readonly registrationId: string,
    private readonly batched: boolean,
    private readonly watch: Watch,
  ) {}

  async *events(): AsyncIterable<Event> {
    try {
      yield* this.#catchUp();
      for (let spoke = performance.now(); ; ) {
        const news = await this.watch.next(Math.max(0, spoke + KEEPALIVE - performance.now()));
        this.watch.checkOpen();
        // Cut off from the database, this replica hears of nothing that others assign.
        if (!this.context.engine.ready) throw this.context.engine.refusal;
        yield* this.#isInDoubt(news) ? this.#catchUp() : this.#follow(news.changes);
        if (performance.now() - spoke < KEEPALIVE - 1) continue;
        spoke = performance.now();
        yield this.#listOpen();
      }
    } finally {
      this.watch.end();
      if (this.#mayBeOpen) this.#close();
    }
  }

  #close(): void {
    const { caller, exchange } = this.call;
    const { reason } = exchange.signal;
    const hasLostToken = reason instanceof Rejection && reason.code === STATUS.UNAUTHENTICATED;
    const run = ({ draft }: Turn) => closeStream(draft, this.agent, this.#id, this.#sentThrough);
    const command = { actor: caller.principal, run };
    cleanUpAfterCall(
      this.context,
      this.call,
      command,
      "record that a stream has closed",
      hasLostToken ? NEXT_TOKEN : 0,
    );
  }

  /** Others close the streams of a replica that they take for dead. Such a stream must open again before it sends. */
  #isInDoubt({ reloaded, changes }: News): boolean {
    return (
      reloaded || changes.some(({ table, row }) => table === "agent" || (table === "streams" && !isOpen(row, this.#id)))
    );
  }

  #checkAgent(fleet: Fleet): void {
    checkMayActFor(this.call.caller, fleet, this.agent);
    const { row } = existingAgent(fleet, this.agent);
    if (row.source === "CODE" || this.registrationId !== "") registeredAgent(fleet, this.agent, this.registrationId);
  }

  async *#catchUp(): AsyncIterable<Event> {
    const leases = await this.context.engine.submit(this.call.namespace, {
      actor: this.call.caller.principal,
      run: ({ draft }) => {
        this.#checkAgent(draft.fleet);
        openStream(draft, this.agent, this.#id);
        this.#mayBeOpen = true;
        return assignmentsOf(draft.fleet, this.agent);
      },
    });
    const unsent = leases.filter(({ id }) => !this.#known.has(id));
    this.#known.clear();
    for (const { id } of leases) this.#known.add(id);
    yield this.#listOpen();
    yield* this.#send([], unsent);
  }

  #follow(changes: readonly Change[]): AsyncIterable<Event> {
    const [ended, granted]: [Ended[], LeaseRow[]] = [[], []];
    for (const { table, row } of changes) {
      if (table !== "lease" || !row) continue;
      if (row.state !== "ACTIVE") {
        if (this.#known.delete(row.id))
          ended.push({ leaseId: row.id, reason: row.endReason ?? "its lease was released" });
      } else if (!this.#known.has(row.id)) {
        this.#known.add(row.id);
        granted.push(row);
      }
    }
    return this.#send(ended, granted);
  }

  /** Oldest first, since all up to the last that was sent count as sent. */
  async *#send(ended: Ended[], leases: LeaseRow[]): AsyncIterable<Event> {
    const { context, call, batched } = this;
    if (!batched) for (const value of ended.splice(0)) yield { event: { case: "ended", value } };
    // The last of them go with the first assignments.
    while (ended.length > MOST_AT_ONCE)
      yield { event: { case: "batch", value: { ended: ended.splice(0, MOST_AT_ONCE) } } };
    leases.sort((a, b) => a.fencingToken - b.fencingToken);
    for (let [at, inputs] = [0, [] as (string | undefined)[]]; at < leases.length || ended.length > 0; ) {
      if (inputs.length === 0) {
        const ids = leases.slice(at, at + MOST_AT_ONCE).map(({ terms }) => terms.taskId ?? "");
        inputs = await readInputs(context, call, ids, batched ? CHARACTERS_IN_BATCH : CHARACTERS_AHEAD);
      }
      const taken = await this.#asTheyStand(leases.slice(at, at + (batched ? inputs.length : 1)), inputs);
      at += taken.length;
      inputs = inputs.slice(taken.length);
      const assignments = taken.filter((assignment) => assignment !== undefined);
      if (assignments.length + ended.length === 0) continue;
      this.watch.checkOpen();
      this.#sentThrough = Math.max(this.#sentThrough, Number(assignments.at(-1)?.fencingToken ?? 0));
      yield batched
        ? { event: { case: "batch", value: { ended: ended.splice(0), assignments } } }
        : { event: { case: "assignment", value: assignments[0] as Assignment } };
    }
  }

  /**
   * The messages for as many of these leases as fit in one, with undefined for one that is over. A slow reader can hold
   * an assignment up for any time, and only committed state can say that it is over by now.
   */
  async #asTheyStand(
    offered: readonly LeaseRow[],
    inputs: readonly (string | undefined)[],
  ): Promise<(Assignment | undefined)[]> {
    const { engine, database } = this.context;
    const { namespace, caller } = this.call;
    // Only a later attempt can have a checkpoint, so a first one costs no read.
    const later = offered.filter(({ terms }) => (terms.attempt ?? 1) > 1);
    const unread = later[MOST_CHECKPOINTS];
    const leases = unread ? offered.slice(0, offered.indexOf(unread)) : offered;
    const ids = later.slice(0, MOST_CHECKPOINTS).map(({ terms }) => terms.taskId ?? "");
    const checkpoints = ids.length > 0 ? await readCheckpoints(database.for(this.call), namespace, ids) : undefined;
    const describe = (fleet: Fleet, now: number): (Assignment | undefined)[] => {
      const found = leases.map(({ id, terms }, at) => {
        const [lease, task] = [fleet.leases.get(id), fleet.tasks.get(terms.taskId ?? "")];
        return (
          lease &&
          task &&
          assignmentMessage(lease, task, inputs[at] ?? "{}", checkpoints?.get(task.id), caller, fleet, now)
        );
      });
      return found.length > 1
        ? found.slice(
            0,
            fitting(
              AssignmentSchema,
              found.map((each) => each ?? {}),
            ).length || 1,
          )
        : found;
    };
    const [glimpse, now] = [engine.peek(namespace), engine.now];
    const allAreLive = glimpse && leases.every(({ id }) => (glimpse.leases.get(id)?.expireTime ?? 0) > now);
    return allAreLive ? describe(glimpse, now) : engine.read(namespace, describe);
  }

  #listOpen(): Event {
    return { event: { case: "open", value: { leaseIds: [...this.#known] } } };
  }
}

export function assignmentStreams(
  context: Context,
): (request: WatchAssignmentsRequest, call: Call) => AsyncIterable<Event> {
  const watch = watchChanges(context, topicOf);
  return async function* ({ agentName, registrationId, batched }, call) {
    const agent = normaliseName(agentName, "agent_name");
    yield* new AssignmentStream(context, call, agent, registrationId, batched, watch(call, agent)).events();
  };
}
