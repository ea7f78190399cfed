import type { Loop } from "./loop.js";

/** Fewer than may load at once, so that a load for a call need not wait behind these. */
const AT_ONCE = 2;

/**
 * Wakes the namespaces that need a turn which no call has asked for, a few at a time: after a restart there are thousands.
 * The wait costs no lease its grace, which counts from the turn that gives it.
 */
export class Backlog {
  #namespaces: string[] = [];

  /** `loopOf` answers with nothing once no more are to be woken. */
  constructor(private readonly loopOf: (namespace: string) => Loop | undefined) {}

  /** Each beat finds them all again, and starts afresh, so one that is slow or locked holds up the rest only until then. */
  replace(namespaces: string[]): void {
    this.#namespaces.length = 0;
    this.#namespaces = namespaces;
    for (let started = 0; started < AT_ONCE; started++) void this.#workOff(namespaces);
  }

  async #workOff(namespaces: string[]): Promise<void> {
    for (let namespace = namespaces.pop(); namespace !== undefined; namespace = namespaces.pop()) {
      const loop = this.loopOf(namespace);
      if (!loop) return;
      const wasIdle = !loop.running;
      loop.wake();
      if (wasIdle) await loop.running;
    }
  }
}
