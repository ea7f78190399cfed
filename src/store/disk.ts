import type { Logger } from "pino";
import { OUTAGE_AFTER } from "../core/commands/due.js";
import type { Rejection } from "../core/rejection.js";
import { databaseFull } from "./unavailable.js";

/** Every stop lasts long enough to count as an outage, so that a lease whose renewal was refused gets grace. */
const LEAST_STOP_MS = OUTAGE_AFTER + 500;
const PROBE_MS = 1_000;

/** How one kind of database tells whether its disk has room. */
export interface Gauge {
  /** Says why writes must stop now, if that can be known before one fails. It is asked before every write. */
  shortage(): Error | undefined;
  /** Whether there is enough room to write again, and to go on for a while. */
  hasRoom(): Promise<boolean>;
}

/** Whether the database's disk takes writes. From the first sign that it is full, none is tried until it has room. */
export class Disk {
  #refusal: Rejection | undefined;
  #stopped = 0;
  #probed = -Infinity;
  #probing = false;
  #roomFound = false;

  constructor(
    private readonly gauge: Gauge,
    private readonly log: Logger,
  ) {}

  /** What a write is refused with, while the disk is full. */
  get refusal(): Rejection | undefined {
    const shortage = this.#refusal ? undefined : this.gauge.shortage();
    if (shortage) this.stopWrites(shortage);
    return this.#refusal;
  }

  stopWrites(cause: unknown): void {
    this.#roomFound = false;
    if (this.#refusal) return;
    this.#refusal = databaseFull(cause);
    this.#stopped = performance.now();
    this.log.error({ err: cause }, "the database's disk is full; writes are refused until it has room");
  }

  /** Whether writes may resume, as far as is known. Asking starts the next probe, if one is due. */
  lookForRoom(): boolean {
    if (this.#roomFound) return true;
    if (!this.#probing && performance.now() - this.#probed >= PROBE_MS) void this.#probe();
    return false;
  }

  resumeWrites(): void {
    this.#refusal = undefined;
    this.log.info("the database's disk has room again");
  }

  async #probe(): Promise<void> {
    this.#probing = true;
    this.#probed = performance.now();
    const hasRoom = await this.gauge.hasRoom().catch((err: unknown) => {
      this.log.debug({ err }, "could not tell whether the disk has room");
      return false;
    });
    this.#roomFound = hasRoom && performance.now() - this.#stopped >= LEAST_STOP_MS;
    this.#probing = false;
  }
}
