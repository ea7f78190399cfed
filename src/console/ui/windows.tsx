import type { JSX } from "preact";
import { hrefOf, usePlace } from "../data/place.js";

const SECONDS = new Map([
  ["5m", 300n],
  ["1h", 3_600n],
  ["6h", 21_600n],
  ["24h", 86_400n],
  ["7d", 604_800n],
]);

/** How far back the address asks the charts to reach. */
export function windowIn(query: URLSearchParams): { seconds: bigint } {
  return { seconds: SECONDS.get(query.get("window") ?? "") ?? 3_600n };
}

export function Windows(): JSX.Element {
  const { path, query } = usePlace();
  return (
    <nav class="windows" aria-label="Window">
      {[...SECONDS].map(([window, seconds]) => (
        <a
          key={window}
          href={hrefOf(path, { ...Object.fromEntries(query), window })}
          aria-current={seconds === windowIn(query).seconds || undefined}
        >
          {window}
        </a>
      ))}
    </nav>
  );
}
