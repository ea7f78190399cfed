/** An item's place in a heap, by which it can be moved or removed without a search. */
export interface Handle<T> {
  readonly heap: Heap<T>;
  item: T;
  position: number;
}

/** A binary heap whose items can change rank, and which can be walked from the top without being emptied. */
export class Heap<T> {
  readonly #handles: Handle<T>[] = [];

  constructor(private readonly compare: (a: T, b: T) => number) {}

  get size(): number {
    return this.#handles.length;
  }

  get first(): T | undefined {
    return this.#handles[0]?.item;
  }

  /** In no order. */
  *items(): IterableIterator<T> {
    for (const { item } of this.#handles) yield item;
  }

  add(item: T): Handle<T> {
    const handle = { heap: this, item, position: this.#handles.length };
    this.#handles.push(handle);
    this.reorder(handle);
    return handle;
  }

  remove(handle: Handle<T>): void {
    const last = this.#handles.pop();
    if (!last || last === handle) return;
    last.position = handle.position;
    this.reorder(last);
  }

  takeFirst(): T | undefined {
    const top = this.#handles[0];
    if (top) this.remove(top);
    return top?.item;
  }

  /** Call after each change to an item's rank, before any other item changes. */
  reorder(handle: Handle<T>): void {
    const handles = this.#handles;
    let at = handle.position;
    for (;;) {
      const above = at > 0 ? handles[(at - 1) >> 1] : undefined;
      let next = above && this.compare(handle.item, above.item) < 0 ? above : undefined;
      if (!next) {
        const below = this.#betterChild(at);
        if (!below || this.compare(below.item, handle.item) >= 0) break;
        next = below;
      }
      const vacated = next.position;
      handles[at] = next;
      next.position = at;
      at = vacated;
    }
    handles[at] = handle;
    handle.position = at;
  }

  /** Visits items, each before those below it. Returning false skips those below, none of which ranks higher. */
  walk(visit: (item: T) => boolean, from = 0): void {
    const handle = this.#handles[from];
    if (!handle || !visit(handle.item)) return;
    const better = this.#betterChild(from)?.position;
    if (better === undefined) return;
    this.walk(visit, better);
    this.walk(visit, better % 2 === 1 ? better + 1 : better - 1);
  }

  #betterChild(at: number): Handle<T> | undefined {
    const left = this.#handles[2 * at + 1];
    const right = this.#handles[2 * at + 2];
    return left && right && this.compare(right.item, left.item) < 0 ? right : left;
  }
}
