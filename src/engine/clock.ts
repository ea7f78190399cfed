import { randomUUID } from "node:crypto";

/** This process's time and chance. The simulator passes in its own. */
export interface Clock {
  /** Milliseconds from some start. It never goes back. */
  now(): number;
  /** Returns what cancels the call. */
  after(millis: number, callback: () => void): () => void;
  /** Calls back once the requests that have arrived on any socket are read. */
  soon(callback: () => void): void;
  randomId(): string;
}

export const systemClock: Clock = {
  now: () => performance.now(),
  after(millis, callback) {
    const timer = setTimeout(callback, millis);
    return () => clearTimeout(timer);
  },
  soon: (callback) => void setImmediate(callback),
  randomId: () => randomUUID(),
};
