/** Whom work is for. Work with no caller is the server's own, which takes its place in the rotation as one caller. */
export interface Caller {
  readonly principal: string;
  readonly tokenId?: string;
}

interface Waiting {
  readonly work: { readonly caller?: Caller | undefined; readonly actor?: string; readonly weight?: number };
  readonly arrived?: number;
}

interface Link<Item> {
  readonly item: Item;
  next: Link<Item> | undefined;
}

interface Line<Item> {
  first: Link<Item>;
  last: Link<Item>;
}

const callerOf = ({ work: { caller, actor } }: Waiting): string => caller?.tokenId ?? caller?.principal ?? actor ?? "";

/** Waiting work, handed out to each caller in turn. One caller's stays in order. */
export class Rotation<Item extends Waiting> {
  weight = 0;
  /** In the order of their turns. */
  #lines = new Map<string, Line<Item>>();

  get isEmpty(): boolean {
    return this.#lines.size === 0;
  }

  /** When the item that has waited longest arrived. Infinity if there is none. */
  get oldest(): number {
    let oldest = Infinity;
    for (const { first } of this.#lines.values()) oldest = Math.min(oldest, first.item.arrived ?? Infinity);
    return oldest;
  }

  add(item: Item): void {
    const link = { item, next: undefined };
    this.weight += item.work.weight ?? 1;
    this.#append(callerOf(item), { first: link, last: link });
  }

  /** Returns items that were taken to the front. */
  putBack(items: readonly Item[]): void {
    if (items.length === 0) return;
    const later = this.#lines;
    this.#lines = new Map();
    for (const item of items) this.add(item);
    for (const [caller, line] of later) this.#append(caller, line);
  }

  /** Takes items until they weigh this much. */
  take(most = Infinity): Item[] {
    const taken: Item[] = [];
    const least = this.weight - most;
    // A line that is set again comes round again.
    for (const [caller, line] of this.#lines) {
      while (this.weight > least) {
        const { item, next } = line.first;
        taken.push(item);
        this.weight -= item.work.weight ?? 1;
        if (next) line.first = next;
        if (next && this.#lines.size === 1) continue;
        this.#lines.delete(caller);
        if (next) this.#lines.set(caller, line);
        break;
      }
      if (this.weight <= least) break;
    }
    return taken;
  }

  #append(caller: string, more: Line<Item>): void {
    const line = this.#lines.get(caller);
    if (!line) return void this.#lines.set(caller, more);
    line.last.next = more.first;
    line.last = more.last;
  }
}
