import { databaseUnavailable } from "../../src/store/unavailable.js";
import type { Scheduler, VirtualClock } from "./scheduler.js";

export type Operation = "load" | "read" | "commit" | "begin" | "end" | "beat" | "other";

/** What becomes of one round trip. */
export interface Fate {
  /** How much longer the request takes, and the reply. */
  readonly delay?: number;
  readonly replyDelay?: number;
  /** The caller gets an error. With `patience` it gets that at once, and the request arrives all the same. */
  readonly lose?: "request" | "reply" | "patience";
}

/** The network between one replica and the database. */
export class Link {
  cut = false;
  /** The fate of the trips that no test has planned. */
  usualFate: () => Fate = () => ({});
  readonly trips: Operation[] = [];
  readonly #planned: { operation: Operation; fate: Fate; onSent(): void }[] = [];

  constructor(
    private readonly scheduler: Scheduler,
    private readonly clock: VirtualClock,
  ) {}

  /** Sets the fate of the next such trip, and resolves once that is on its way. */
  plan(operation: Operation, fate: Fate): Promise<void> {
    return new Promise((onSent) => this.#planned.push({ operation, fate, onSent }));
  }

  trip<Result>(operation: Operation, work: () => Result | Promise<Result>): Promise<Result> {
    const { scheduler, clock } = this;
    this.trips.push(operation);
    const at = this.#planned.findIndex((plan) => plan.operation === operation);
    const [planned] = at < 0 ? [] : this.#planned.splice(at, 1);
    planned?.onSent();
    const { delay = 0, replyDelay = 0, lose } = planned?.fate ?? this.usualFate();
    const latency = (): number => 0.1 + scheduler.random();
    return new Promise((resolve, reject) => {
      const fail = (): void => reject(databaseUnavailable(new Error("the connection was lost")));
      const reply = (answer: () => void): void =>
        void clock.after(latency() + replyDelay, lose || this.cut ? fail : answer);
      if (lose === "patience") clock.soon(fail);
      scheduler.after(latency() + delay, async () => {
        if (lose === "request" || this.cut) return reply(fail);
        try {
          const result = await work();
          reply(() => resolve(result));
        } catch (error) {
          reply(() => reject(error));
        }
      });
    });
  }
}
