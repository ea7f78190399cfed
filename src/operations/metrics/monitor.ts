/** How much a replica has in hand. */
export interface Load {
  readonly requests: number;
  readonly waiting: number;
  readonly bytes: number;
  readonly ready: boolean;
}

/** What the ports tell the metrics, and ask of them. */
export interface Monitor {
  /** `code` is a gRPC status, 0 for success. Without `seconds`, the call was refused before it began. */
  answered(method: string, code: number, seconds?: number, waited?: boolean): void;
  /** Everything, in Prometheus's text format. */
  scrape(load: Load): Promise<string>;
}
