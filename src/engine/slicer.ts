import type { Sliced } from "../core/slices.js";
import type { Clock } from "./clock.js";

/** Paused work goes on for this share of a slice at a time, so that a short piece is not long behind many long ones. */
const TURN_SHARE = 0.1;

/** Goes on until that time, and returns whether it has ended. */
type Job = (until: number) => boolean;

/** Runs all of a replica's long work, so that together it never keeps the event loop for much more than two slices. */
export class Slicer {
  readonly #paused: Job[] = [];
  /** By new work, since the event loop was last known to have turned. */
  #spent = 0;

  constructor(
    private readonly clock: Pick<Clock, "now" | "soon">,
    private readonly sliceMs: number,
  ) {}

  /** Short work is done before this returns. */
  run<Result>(work: Sliced<Result>): Promise<Result> {
    const { clock, sliceMs } = this;
    return new Promise((resolve, reject) => {
      const job: Job = (until) => {
        try {
          let step = work.next();
          while (!step.done && clock.now() < until) step = work.next();
          if (step.done) resolve(step.value);
          return step.done === true;
        } catch (error) {
          reject(error);
          return true;
        }
      };
      const started = clock.now();
      const ended = this.#spent < sliceMs && job(started + sliceMs - this.#spent);
      this.#spent += clock.now() - started;
      if (!ended && this.#paused.push(job) === 1) clock.soon(() => this.#resume());
    });
  }

  #resume(): void {
    const { clock, sliceMs } = this;
    const paused = this.#paused;
    const end = clock.now() + sliceMs;
    this.#spent = 0;
    do {
      const job = paused[0] as Job;
      const ended = job(clock.now() + sliceMs * TURN_SHARE);
      paused.shift();
      if (!ended) paused.push(job);
    } while (paused.length > 0 && clock.now() < end);
    if (paused.length > 0) clock.soon(() => this.#resume());
  }
}
