import { useEffect, useRef, useState } from "preact/hooks";
import { useStore } from "../data/store.js";
import { writesShown } from "../data/use-write.js";

const IN_USE = ":has(tbody:hover, tbody :focus-visible, tbody dialog[open])";
const CHECK_MS = 250;

interface Held<Row> {
  readonly rows: readonly Row[];
  /** Rows have come, gone or moved, and that is not shown yet. */
  readonly isBehind: boolean;
  isGone(row: Row): boolean;
  catchUp(): void;
}

/**
 * While someone points at the rows in `box`, or has the keyboard or a dialog there, none comes, goes or moves, though
 * each still changes in place. Another `view`, or a write of this tab, is shown at once.
 */
export function useHeldRows<Row>(
  box: { readonly current: Element | null },
  latest: readonly Row[],
  keyOf: (row: Row) => string,
  view: string,
): Held<Row> {
  const [catchUps, setCatchUps] = useState(0);
  const catchUp = (): void => setCatchUps((count) => count + 1);
  const epoch = `${useStore(writesShown)} ${catchUps} ${view}`;
  const shown = useRef({ epoch, rows: latest });
  const byKey = new Map(latest.map((row) => [keyOf(row), row]));
  const holds = shown.current.epoch === epoch && box.current?.matches(IN_USE);
  const rows = holds ? shown.current.rows.map((row) => byKey.get(keyOf(row)) ?? row) : latest;
  shown.current = { epoch, rows };
  const isBehind = rows.length !== latest.length || rows.some((row, index) => row !== latest[index]);
  useEffect(() => {
    if (!isBehind) return;
    // No event tells of every way to leave: a dialog that is removed sends none.
    const timer = setInterval(() => box.current?.matches(IN_USE) || catchUp(), CHECK_MS);
    return () => clearInterval(timer);
  }, [isBehind]);
  return { rows, isBehind, catchUp, isGone: (row) => !byKey.has(keyOf(row)) };
}
