import { useEffect, useState } from "preact/hooks";

/** Draws the component again at this interval, for what changes with the clock or outside its state. */
export function useTicks(everyMs: number | false): void {
  const [, setTicks] = useState(0);
  useEffect(() => {
    if (!everyMs) return;
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
}
