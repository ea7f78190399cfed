import { type Handle, Heap } from "../heap.js";

/** Rows by id, and by the time at which they run out. */
export class Agenda<Row extends { readonly id: string; readonly expireTime: number }> {
  readonly #handles = new Map<string, Handle<Row>>();
  readonly #order = new Heap<Row>((a, b) => a.expireTime - b.expireTime);

  get size(): number {
    return this.#handles.size;
  }

  /** The row that runs out first. */
  get next(): Row | undefined {
    return this.#order.first;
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
