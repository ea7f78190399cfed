import { type Handle, Heap } from "../heap.js";

/** Rows by id, and by the time at which each is due. */
export class Agenda<Row> {
  readonly #handles = new Map<string, Handle<Row>>();
  readonly #order: Heap<Row>;

  constructor(private readonly timeOf: (row: Row) => number) {
    this.#order = new Heap((a, b) => timeOf(a) - timeOf(b));
  }

  get size(): number {
    return this.#handles.size;
  }

  /** When the first row is due. Infinity if there is none. */
  get nextTime(): number {
    const { first } = this.#order;
    return first === undefined ? Infinity : this.timeOf(first);
  }

  /** The rows that are due, earliest first. Each must be removed or put off before the next is asked for. */
  *dueAt(now: number): Generator<Row> {
    while (this.nextTime <= now) yield this.#order.first as Row;
  }

  get(id: string): Row | undefined {
    return this.#handles.get(id)?.item;
  }

  *values(): IterableIterator<Row> {
    for (const handle of this.#handles.values()) yield handle.item;
  }

  set(id: string, row: Row | null): void {
    const handle = this.#handles.get(id);
    if (handle && row) {
      handle.item = row;
      this.#order.reorder(handle);
    } else if (row) {
      this.#handles.set(id, this.#order.add(row));
    } else if (handle) {
      this.#order.remove(handle);
      this.#handles.delete(id);
    }
  }
}
