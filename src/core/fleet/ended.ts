interface Endable {
  readonly id: string;
  readonly requestKey: string | null;
  readonly endTime: number | null;
}

/** The ended leases or tasks that one turn knows of. Memory keeps only the live ones. */
export class Ended<Row extends Endable> {
  readonly byId = new Map<string, Row>();
  /** A request id is free again after a day, so the latest holder of a key counts. */
  readonly byRequest = new Map<string, Row>();

  /** Passes over a row that is still live. */
  add(row: Row): void {
    if (row.endTime === null) return;
    this.byId.set(row.id, row);
    if (row.requestKey && (this.byRequest.get(row.requestKey)?.id ?? "") <= row.id)
      this.byRequest.set(row.requestKey, row);
  }
}
