import { invalid } from "../core/rejection.js";
import { quote } from "../core/words.js";
import type { Version } from "../store/store.js";
import { type Position, positionOf } from "../store/watch-log/position.js";
import type { Context } from "./context.js";
import type { Asker } from "./resource/declaration.js";

const CURSOR = /^(\d{1,15})\.([\w-]{0,8})(?:\.(\d{1,9})\.(\d{1,9}))?$/;

export function cursorAt({ revision, turn, within }: Position): string {
  return within ? `${revision}.${turn}.${within.part}.${within.count}` : `${revision}.${turn}`;
}

export function positionIn(cursor: string, field: string): Position {
  const [, revision, turn = "", part, count] = CURSOR.exec(cursor) ?? [];
  if (revision === undefined)
    throw invalid(field, `${quote(cursor)} is not a cursor; give one from a list or from a watch, or leave it out`);
  const within = part === undefined ? undefined : { part: Number(part), count: Number(count) };
  return { revision: Number(revision), turn, within };
}

/** The cursor of the fleet that an `engine.read` is given. */
function cursorOf(version: Version): string {
  return cursorAt(positionOf(version));
}

/** A Watch from this cursor misses no change to anything that is read after it was taken. */
export function cursorNow({ engine }: Pick<Context, "engine">, { namespace, caller }: Asker): Promise<string> {
  return engine.read(namespace, (_fleet, _now, version) => cursorOf(version), caller);
}
