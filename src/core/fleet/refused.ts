import type { Route, Terms } from "./rows/request.js";

/** Why nobody can take a piece of work. */
export interface Refusal {
  readonly outcome: "BUSY" | "UNROUTABLE";
  readonly retryable: boolean;
  readonly reason: string;
  /** Of the groups that would take the work once they can, the one that ranks first: whose demand this is. */
  readonly awaitedGroup: string | undefined;
  /** When time alone will have made room for the work, if it will. */
  readonly retryTime?: number | undefined;
  readonly deadlock?: true;
}

/** A refusal that a caller is told of. */
export interface Refused {
  readonly route: Route;
  readonly terms: Terms;
  readonly refusal: Refusal;
}
