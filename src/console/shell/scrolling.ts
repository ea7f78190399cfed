// The browser restores a scroll position before the rows have come, when the page is still too short for it.
const MOST_REMEMBERED = 200;
const PATIENCE_MS = 3_000;

const pathOf = (url: string): string | undefined => new URL(url).hash.split("?")[0];

/** Names the current entry of the history. */
function entryId(): number {
  if (typeof history.state !== "number") history.replaceState(Math.random(), "");
  return history.state;
}

function scrollOnceTall(top: number, signal: AbortSignal): void {
  const done = new AbortController();
  const until = performance.now() + PATIENCE_MS;
  for (const type of ["wheel", "keydown", "pointerdown"])
    addEventListener(type, () => done.abort(), { signal: done.signal });
  function attempt(): void {
    const isOver = signal.aborted || done.signal.aborted || performance.now() > until;
    if (!isOver) scrollTo(0, top);
    if (isOver || Math.abs(scrollY - top) < 1) done.abort();
    else requestAnimationFrame(attempt);
  }
  // By the next frame the page that is being left has gone.
  requestAnimationFrame(attempt);
}

/** A new page begins at its top, and Back and Forward return to where a page was left. */
export function keepScrollPositions(): void {
  history.scrollRestoration = "manual";
  const positions = new Map<number, number>();
  let current = entryId();
  let restoring = new AbortController();
  addEventListener("hashchange", ({ oldURL, newURL }) => {
    positions.set(current, scrollY);
    for (const id of [...positions.keys()].slice(0, -MOST_REMEMBERED)) positions.delete(id);
    current = entryId();
    restoring.abort();
    restoring = new AbortController();
    const top = positions.get(current);
    if (top !== undefined) scrollOnceTall(top, restoring.signal);
    else if (pathOf(oldURL) !== pathOf(newURL)) scrollTo(0, 0);
  });
}
