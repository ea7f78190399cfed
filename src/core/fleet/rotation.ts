import { callerOf, type Route, type Terms } from "./rows/request.js";

/** A place in the order of serving: a higher `priority` first, and then a lower `at`. */
export interface Turn {
  readonly priority: number;
  readonly at: number;
}

interface PrincipalTurn extends Turn {
  at: number;
  waiting: number;
}

interface CallerTurn extends Turn {
  at: number;
  /** How often it has been served since it came to the front. */
  served: number;
  readonly principals: Map<string, PrincipalTurn>;
}

interface Level {
  waiting: number;
  /** One with no waiter is kept for as long as the level, or leaving and coming back would bring it to the front. */
  readonly callers: Map<string, CallerTurn>;
}

interface Work {
  readonly route: Route;
  readonly terms: Terms;
}

/** Puts a caller that has not been served before all that have. */
const UNSERVED = -(2 ** 52);

/**
 * Whose turn it is at each priority. A caller is served as often as its `share`, and then goes to the back. Among a
 * caller's principals, each joins at the back, and returns there each time that it is served.
 */
export class Rotation {
  readonly #levels = new Map<number, Level>();
  #turns = 0;

  /** Returns the turns of the waiter's caller and principal, which last until it leaves. */
  join({ route, terms: { priority = 0 } }: Work): readonly [caller: Turn, principal: Turn] {
    const level = this.#levels.get(priority) ?? { waiting: 0, callers: new Map() };
    const caller: CallerTurn = level.callers.get(callerOf(route)) ?? {
      priority,
      at: UNSERVED + ++this.#turns,
      served: 0,
      principals: new Map(),
    };
    const principal = caller.principals.get(route.principal) ?? { priority, at: ++this.#turns, waiting: 0 };
    this.#levels.set(priority, level);
    level.callers.set(callerOf(route), caller);
    caller.principals.set(route.principal, principal);
    level.waiting++;
    principal.waiting++;
    return [caller, principal];
  }

  leave({ route, terms: { priority = 0 } }: Work): void {
    const level = this.#levels.get(priority) as Level;
    const { principals } = level.callers.get(callerOf(route)) as CallerTurn;
    if (--(principals.get(route.principal) as PrincipalTurn).waiting === 0) principals.delete(route.principal);
    if (--level.waiting === 0) this.#levels.delete(priority);
  }

  served({ route, terms: { priority = 0, share = 1 } }: Work): void {
    const caller = this.#levels.get(priority)?.callers.get(callerOf(route));
    if (!caller) return;
    const principal = caller.principals.get(route.principal);
    if (principal) principal.at = ++this.#turns;
    if (++caller.served < share) return;
    caller.served = 0;
    caller.at = ++this.#turns;
  }
}
