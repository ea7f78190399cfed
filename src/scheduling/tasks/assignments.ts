import { randomUUID } from "node:crypto";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { cleanUpAfterCall } from "../../api/clean-up.js";
import type { Context } from "../../api/context.js";
import { SECOND } from "../../api/fields.js";
import type { Call } from "../../api/service.js";
import { type News, type Watch, watchChanges } from "../../api/watch.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { assignmentsOf } from "../../core/commands/end-lease.js";
import { existingAgent } from "../../core/commands/put-agent.js";
import { registeredAgent } from "../../core/commands/registration.js";
import { closeStream, isOpen, openStream } from "../../core/commands/streams.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Change, LeaseRow, TaskRow } from "../../core/fleet/rows.js";
import type { Turn } from "../../engine/command.js";
import type { WatchAssignmentsRequest, WatchAssignmentsResponseSchema } from "../../gen/caproute/v1/task_pb.js";
import { checkMayActFor } from "../agents/access.js";
import { assignmentMessage } from "./assignment-message.js";
import { readInputs } from "./payload.js";

const KEEPALIVE = 10 * SECOND;
/** Inputs are read this many at once, so that a burst is sent long before its leases run out. */
const INPUTS_AT_ONCE = 32;
/** What a stream keeps of them beyond the next, since its client may never read. */
const CHARACTERS_AHEAD = 16_384;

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
    private readonly watch: Watch,
  ) {}

  async *events(): AsyncIterable<Event> {
    try {
      yield* this.#catchUp();
      for (let spoke = performance.now(); ; ) {
        const news = await this.watch.next(Math.max(0, spoke + KEEPALIVE - performance.now()));
        this.watch.checkOpen();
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
    const { namespace, caller } = this.call;
    const run = ({ draft }: Turn) => closeStream(draft, this.agent, this.#id, this.#sentThrough);
    cleanUpAfterCall(this.context, namespace, { actor: caller.principal, run }, "record that a stream has closed");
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
    yield* this.#send(unsent);
  }

  async *#follow(changes: readonly Change[]): AsyncIterable<Event> {
    const granted: LeaseRow[] = [];
    for (const { table, row } of changes) {
      if (table !== "lease" || !row) continue;
      if (row.state !== "ACTIVE") {
        const value = { leaseId: row.id, reason: row.endReason ?? "its lease was released" };
        if (this.#known.delete(row.id)) yield { event: { case: "ended", value } };
      } else if (!this.#known.has(row.id)) {
        this.#known.add(row.id);
        granted.push(row);
      }
    }
    yield* this.#send(granted);
  }

  /** Oldest first, since all up to the last that was sent count as sent. */
  async *#send(leases: LeaseRow[]): AsyncIterable<Event> {
    const { namespace, caller } = this.call;
    leases.sort((a, b) => a.fencingToken - b.fencingToken);
    for (let [at, most] = [0, INPUTS_AT_ONCE]; at < leases.length; ) {
      const inputs = await this.#readAhead(leases.slice(at, at + most));
      const part = leases.slice(at, at + inputs.length);
      at += part.length;
      most = Math.min(INPUTS_AT_ONCE, 2 * part.length);
      for (const [index, { id, terms }] of part.entries()) {
        const { lease, task, now } = await this.#asItStands(id, terms.taskId ?? "");
        if (!lease || !task) continue;
        this.watch.checkOpen();
        this.#sentThrough = Math.max(this.#sentThrough, lease.fencingToken);
        yield {
          event: {
            case: "assignment",
            value: assignmentMessage(
              lease,
              task,
              inputs[index] ?? "{}",
              caller,
              this.context.engine.peek(namespace),
              now,
            ),
          },
        };
      }
    }
  }

  /** The inputs of the first of these leases, and of as many after it as may be kept. */
  async #readAhead(leases: readonly LeaseRow[]): Promise<string[]> {
    const ids = leases.map(({ terms }) => terms.taskId ?? "");
    const read = await readInputs(this.context, this.call, ids);
    const [first = "{}", ...rest] = ids.map((id) => read.get(id) ?? "{}");
    let ahead = 0;
    const kept = rest.filter(({ length }) => {
      ahead += length;
      return ahead <= CHARACTERS_AHEAD;
    });
    return [first, ...kept];
  }

  /** A slow reader can hold an assignment up for any time. Only committed state can say that it is over by now. */
  async #asItStands(leaseId: string, taskId: string): Promise<{ lease?: LeaseRow; task?: TaskRow; now: number }> {
    const { engine } = this.context;
    const find = (fleet: Fleet | undefined, now: number) => ({
      lease: fleet?.leases.get(leaseId),
      task: fleet?.tasks.get(taskId),
      now,
    });
    const glimpse = find(engine.peek(this.call.namespace), engine.now);
    return glimpse.lease && glimpse.lease.expireTime > glimpse.now ? glimpse : engine.read(this.call.namespace, find);
  }

  #listOpen(): Event {
    return { event: { case: "open", value: { leaseIds: [...this.#known] } } };
  }
}

export function assignmentStreams(
  context: Context,
): (request: WatchAssignmentsRequest, call: Call) => AsyncIterable<Event> {
  const watch = watchChanges(context, topicOf);
  return async function* ({ agentName, registrationId }, call) {
    const agent = normaliseName(agentName, "agent_name");
    yield* new AssignmentStream(context, call, agent, registrationId, watch(call, agent)).events();
  };
}
