import { replay, type Write } from "../core/fleet/change-log.js";
import { Fleet } from "../core/fleet/fleet.js";
import type { Change } from "../core/fleet/rows/tables.js";
import { NamespaceDeleted, namespaceNotFound } from "../core/rejection.js";
import type { Sliced } from "../core/slices.js";
import { type Channel, DELETED_TURN, type Head, type Reading, type ReadRequest, type Version } from "../store/store.js";
import { leadOverClock } from "./counter-floor.js";
import type { Replica } from "./replica.js";

/** More than the largest turn can put a counter ahead of the clock. */
const USUAL_LEAD_MS = 10_000;
const LOST_COMMITS =
  "the database has lost commits, as after a failover or a restore; their slots can be granted again, with higher fencing tokens";
const CLOCK_BEHIND =
  "the database's clock is behind the fencing tokens, so it is or was wrong; a restore before it catches up could repeat them";

export const EMPTY_HEAD: Head = {
  revision: 0,
  turnId: "",
  sequence: 0,
  turnTime: 0,
  dueTime: Infinity,
  heartbeatDueTime: Infinity,
};

/** So many undone turns of one revision are looked for in the log. */
const MOST_UNDONE = 16;

/** Memory could not be brought up to date from the log, and was dropped. */
export class OutOfStep extends Error {}

/** A log that was pruned past memory's revision shows nothing either way. */
function hasLostCommits({ revision, turnId }: Version, { head, entries: [next] }: Reading): boolean {
  if (head.revision <= revision) return head.revision < revision || head.turnId !== turnId;
  return next?.revision === revision + 1 && next.previousTurnId !== turnId;
}

/** A replica that missed a deletion can find a later namespace of the name, whose counter begins above the earlier one's. */
function wasDeleted({ sequence }: Head, { head, deletedThrough = 0 }: Reading): boolean {
  return head.turnId === DELETED_TURN || (sequence > 0 && sequence <= deletedThrough);
}

/** The version that a reading's entries lead to. They may stop short of the head, but must get somewhere. */
function endOf(from: Version, { head, entries }: Reading): Version {
  let at = from;
  for (const entry of entries) {
    if (entry.revision !== at.revision + 1 || entry.previousTurnId !== at.turnId)
      throw new Error(`the log does not continue from revision ${at.revision}`);
    at = entry;
  }
  const { revision, turnId } = at;
  const isHead = revision === head.revision && turnId === head.turnId;
  if (!isHead && (at === from || revision >= head.revision))
    throw new Error(`the log cannot be read past revision ${revision}, and the database is at ${head.revision}`);
  return { revision, turnId };
}

/** Applies entries of the log, and returns what they changed. */
export function* catchUp(fleet: Fleet, entries: Reading["entries"]): Sliced<Change[]> {
  const changes: Change[][] = [];
  for (const entry of entries) changes.push(yield* replay(fleet, JSON.parse(entry.changes) as Write[]));
  return changes.flat();
}

/** One namespace as this replica knows it. */
export class Memory {
  /** Undefined until it is loaded. While a turn is being stored, it is ahead of `head`. */
  fleet: Fleet | undefined;
  head = EMPTY_HEAD;
  /** The time of the last turn or reading. */
  now = 0;
  /** As of the last reading, which is when the fleet last heard of another replica's calls. */
  liveReplicas: ReadonlySet<string> = new Set();
  /** The last reading showed an outage, and no turn has given grace for it yet. */
  hadOutage = false;
  /** The highest that the counter was seen at. It outlasts a failover to a standby whose clock is behind. */
  counter = 0;
  /** Tells it from earlier namespaces of its name. Zero if there was none. */
  life = 0;
  isLastWriter = false;
  /** When another writer was last seen, by the replica's clock. */
  contendedAt = -Infinity;
  #warnedOfClock = false;
  readonly #undone = new Map<string, () => void>();

  constructor(
    private readonly replica: Replica,
    readonly namespace: string,
  ) {}

  /** Reads the namespace from its tables, unless it is here already. Returns false if there is no such namespace. */
  async load(): Promise<boolean> {
    if (this.fleet) return true;
    const { store, slicer, changed } = this.replica;
    const loaded = await store.load(this.namespace, (work) => slicer.run(work));
    if (!loaded) return false;
    this.fleet = loaded.fleet;
    this.head = { ...EMPTY_HEAD, revision: loaded.revision, turnId: loaded.turnId };
    changed(this.namespace, undefined);
    await this.read(store).catch((error: unknown) => {
      this.forget();
      throw error;
    });
    return true;
  }

  /** For a namespace that a transaction is making. */
  startEmpty(followsDeletion: boolean): void {
    if (this.fleet && followsDeletion) this.replica.deleted(this.namespace);
    else if (this.fleet) this.replica.log.error({ namespace: this.namespace }, LOST_COMMITS);
    this.fleet = new Fleet();
    this.head = EMPTY_HEAD;
  }

  forget(): void {
    this.fleet = undefined;
    this.isLastWriter = false;
  }

  /** Catches up with the database, a page of the log at a time. */
  async read(channel: Channel, request?: Pick<ReadRequest, "wanted" | "lockFor">): Promise<Reading> {
    for (;;) {
      const reading = await this.#readPage(channel, request);
      if (this.head.revision === reading.head.revision) return reading;
    }
  }

  async #readPage(channel: Channel, request: Pick<ReadRequest, "wanted" | "lockFor"> | undefined): Promise<Reading> {
    const { namespace, fleet, head } = this;
    const { id, clock, databaseClock, log, slicer, changed } = this.replica;
    if (!fleet) throw namespaceNotFound(namespace);
    const sent = clock.now();
    const reading = await channel.read({ ...request, namespace, revision: head.revision });
    if (reading && wasDeleted(head, reading)) {
      this.forget();
      this.replica.deleted(namespace);
      throw new NamespaceDeleted(namespace, reading.head.turnId !== DELETED_TURN);
    }
    if (!reading || hasLostCommits(head, reading)) {
      log.error({ namespace, revision: head.revision, databaseRevision: reading?.head.revision }, LOST_COMMITS);
      throw this.#outOfStep();
    }
    databaseClock.observe(reading.clock, sent);
    let changes: Change[] = [];
    let reached: Version;
    try {
      reached = endOf(head, reading);
      if (reading.entries.length > 0) changes = await slicer.run(catchUp(fleet, reading.entries));
    } catch (err) {
      log.info({ namespace, err }, "loading the namespace again");
      throw this.#outOfStep();
    }
    for (const { turnId } of reading.entries) this.#undone.get(turnId)?.();
    this.#moveTo({ ...reading.head, ...reached }, Math.max(reading.clock, reading.head.turnTime));
    this.liveReplicas = new Set(reading.liveReplicas).add(id);
    this.hadOutage = reading.outage !== null;
    this.life = reading.deletedThrough ?? 0;
    if (reading.entries.length > 0) this.sawOtherWriter();
    if (reading.entries.length > 0) await changed(namespace, changes);
    return reading;
  }

  /** Calls back if a turn that was undone here proves to be the next in the log. */
  ifInLog(turnId: string, found: () => void): void {
    if (this.#undone.size < MOST_UNDONE) this.#undone.set(turnId, found);
  }

  sawOtherWriter(): void {
    this.contendedAt = this.replica.clock.now();
    this.isLastWriter = false;
  }

  /** This replica's turn has committed. */
  wrote(head: Head): void {
    this.#moveTo(head, head.turnTime);
    this.isLastWriter = true;
    const lead = leadOverClock(this.counter, this.replica.databaseClock.estimate());
    const behind = lead > USUAL_LEAD_MS;
    if (behind && !this.#warnedOfClock)
      this.replica.log.error({ namespace: this.namespace, seconds: Math.round(lead / 1000) }, CLOCK_BEHIND);
    this.#warnedOfClock = behind;
  }

  #moveTo(head: Head, now: number): void {
    if (this.#undone.size > 0 && head.revision !== this.head.revision) this.#undone.clear();
    this.head = head;
    this.now = now;
    this.counter = Math.max(this.counter, head.sequence);
  }

  #outOfStep(): OutOfStep {
    this.forget();
    return new OutOfStep(`namespace ${this.namespace} is out of step with the database`);
  }
}
