interface Endable {
  readonly id: string;
  readonly requestKey: string | null;
  readonly endTime: number | null;
}

/**
 * The ended leases or tasks that one turn knows of. Memory keeps only the live ones. What a turn asks for in vain is
 * noted, and its commit holds only if the database has no such row either.
 */
export class Ended<Row extends Endable> {
  readonly missedIds = new Set<string>();
  readonly missedRequests = new Set<string>();
  readonly #byId = new Map<string, Row>();
  /** A request id is free again after a day, so the latest holder of a key counts. */
  readonly #byRequest = new Map<string, Row>();

  /** Passes over a row that is still live. */
  add(row: Row): void {
    if (row.endTime === null) return;
    this.#byId.set(row.id, row);
    if (row.requestKey && (this.#byRequest.get(row.requestKey)?.id ?? "") <= row.id)
      this.#byRequest.set(row.requestKey, row);
  }

  withId(id: string): Row | undefined {
    const row = this.#byId.get(id);
    if (!row) this.missedIds.add(id);
    return row;
  }

  forRequest(requestKey: string): Row | undefined {
    const row = this.#byRequest.get(requestKey);
    if (!row) this.missedRequests.add(requestKey);
    return row;
  }
}
