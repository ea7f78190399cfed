import type { Rejection } from "../core/rejection.js";
import { type Beat, LATE_MS, type Sighting } from "../store/store.js";
import { databaseUnavailable } from "../store/unavailable.js";
import type { Replica } from "./replica.js";

const BEAT_MS = 500;
/** While calls here wait on what another replica may do. */
const FOLLOW_MS = 20;

interface PulseListener {
  followed(): string[];
  /** How far this replica alone holds back the horizon of any namespace. */
  horizon(): number;
  sighted(sighting: Sighting): void;
  beaten(liveReplicas: ReadonlySet<string>, late: readonly string[]): void;
}

/** This replica's clockwork: it says that it lives, finds what is late or changed elsewhere, and notices an absent database. */
export class Pulse {
  /** Set while the database is away. */
  failure: Rejection | undefined;
  #failures = 0;
  #lastBeat = -Infinity;
  #alone = false;
  #ticking: Promise<void> | undefined;
  #cancel: (() => void) | undefined;
  #stopped = false;

  constructor(
    private readonly replica: Replica,
    private readonly listener: PulseListener,
  ) {}

  get alone(): boolean {
    return this.#alone;
  }

  async start(): Promise<void> {
    await this.#tick();
    this.#next();
  }

  async stop(): Promise<void> {
    const { store, id, log } = this.replica;
    this.#stopped = true;
    this.#cancel?.();
    await this.#ticking;
    if (this.failure || store.refusal) return;
    await store.signOff(id).catch((err: unknown) => log.debug({ err }, "could not sign off"));
  }

  #next(): void {
    if (this.#stopped) return;
    const rest = this.#alone && this.#failures === 0 ? BEAT_MS : FOLLOW_MS;
    this.#cancel = this.replica.clock.after(rest, () => {
      this.#ticking = this.#tick()
        .catch((err: unknown) => this.#fail(err))
        .then(() => this.#next());
    });
  }

  async #tick(): Promise<void> {
    const { store, clock, id } = this.replica;
    const now = clock.now();
    const followed = this.listener.followed();
    if (this.#alone || now - this.#lastBeat >= BEAT_MS)
      this.#heard(await store.beat(id, followed, this.#backlog(now)), now);
    else if (followed.length > 0) for (const sighting of await store.poll(followed)) this.listener.sighted(sighting);
  }

  /** A renewal that waits for less than this is in the usual way of things. */
  #backlog(now: number): number | null {
    const millis = now - this.listener.horizon();
    return millis > LATE_MS ? millis : null;
  }

  #heard(beat: Beat | undefined, sent: number): void {
    const { databaseClock, id, log } = this.replica;
    this.#lastBeat = sent;
    if (!beat) return;
    if (this.failure) log.info("the database is back");
    this.failure = undefined;
    this.#failures = 0;
    databaseClock.observe(beat.clock, sent);
    this.replica.horizon.ofOthers = sent - (beat.clock - (beat.horizon ?? Infinity));
    const live = new Set(beat.liveReplicas).add(id);
    this.#alone = live.size === 1;
    for (const sighting of beat.sightings) if (!sighting.late) this.listener.sighted(sighting);
    this.listener.beaten(
      live,
      beat.sightings.flatMap(({ namespace, late }) => (late ? namespace : [])),
    );
  }

  #fail(err: unknown): void {
    this.#lastBeat = -Infinity;
    // One failure may be one bad connection.
    if (++this.#failures !== 2) return;
    this.failure = databaseUnavailable(err);
    this.replica.log.error({ err }, "the database is away; calls fail until it is back");
  }
}
