import { type Abortable, onAbort } from "../abort.js";

/** Wakes one loop from its rest. A ring while the loop is busy cuts its next rest short. */
export interface Bell {
  ring(): void;
  /** Without a time, until it is rung. */
  rest(millis?: number): Promise<void>;
}

export function createBell(closing: Abortable): Bell {
  let rung = false;
  let wake: (() => void) | undefined;
  function ring(): void {
    rung = true;
    wake?.();
  }
  onAbort(closing, ring);
  return {
    ring,
    async rest(millis) {
      if (!rung && !closing.aborted) {
        const timer = millis === undefined ? undefined : setTimeout(ring, millis);
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
        clearTimeout(timer);
      }
      rung = false;
    },
  };
}
