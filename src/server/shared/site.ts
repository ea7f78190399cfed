import type { Endpoint } from "../../api/endpoint.js";
import type { Issuer } from "../../api/issuer.js";
import type { Limits } from "../../core/limits.js";
import type { Pipeline } from "./pipeline.js";

/** What both ports serve. */
export interface Site {
  readonly endpoints: readonly Endpoint[];
  readonly pipeline: Pipeline;
  readonly issuers: readonly Issuer[];
  readonly limits: Limits;
  /** False while the database is away or its disk is full, and from the start of a shutdown. */
  ready(): boolean;
  diskIsFull(): boolean;
}
