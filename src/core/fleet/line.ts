import { type Handle, Heap } from "../heap.js";
import { forEachOf, type Sliced } from "../slices.js";
import { Bucket } from "./bucket.js";
import type { Turn } from "./rotation.js";

interface Node {
  readonly turn: Turn;
  /** Where its turn was when the heap last looked. A turn only moves back, so only the first node needs looking at. */
  seen: number;
  /** A caller's principals, or a principal's buckets. */
  readonly below: Heap<Node> | undefined;
}

function inTurn(a: Node, b: Node): number {
  return b.turn.priority - a.turn.priority || a.seen - b.seen;
}

/** Buckets in the order of serving. Finding the first costs about the same however many there are. */
export class Line {
  readonly #callers = new Heap(inTurn);
  readonly #places = new Map<Turn, Handle<Node>>();
  #aside: Set<Bucket> | undefined;

  /** Counting those that are set aside. */
  get isEmpty(): boolean {
    return this.#places.size === 0 && !this.#aside?.size;
  }

  get first(): Bucket | undefined {
    let [heap, node] = [this.#callers as Heap<Node> | undefined, undefined as Node | undefined];
    while (heap) {
      node = heap.first;
      if (node && node.seen !== node.turn.at) {
        node.seen = node.turn.at;
        heap.reorder(this.#places.get(node.turn) as Handle<Node>);
      } else heap = node?.below;
    }
    return node?.turn as Bucket | undefined;
  }

  /** In no order, and without those that are set aside. */
  *buckets(): Generator<Bucket> {
    for (const turn of this.#places.keys()) if (turn instanceof Bucket) yield turn;
  }

  add(bucket: Bucket): void {
    if (this.#aside?.has(bucket)) return;
    let heap = this.#callers;
    for (const turn of [bucket.caller, bucket.principal, bucket]) {
      const place =
        this.#places.get(turn) ??
        heap.add({ turn, seen: turn.at, below: turn === bucket ? undefined : new Heap(inTurn) });
      this.#places.set(turn, place);
      heap = place.item.below as Heap<Node>;
    }
  }

  delete(bucket: Bucket): void {
    if (this.#aside?.delete(bucket) || !this.#places.has(bucket)) return;
    for (const turn of [bucket, bucket.principal, bucket.caller]) {
      const place = this.#places.get(turn) as Handle<Node>;
      if (place.item.below?.size) return;
      place.heap.remove(place);
      this.#places.delete(turn);
    }
  }

  /** Takes a bucket out of the order until `putBack`. Returns false if it is not here. */
  setAside(bucket: Bucket): boolean {
    if (!this.#places.has(bucket)) return false;
    this.delete(bucket);
    this.#aside ??= new Set();
    this.#aside.add(bucket);
    return true;
  }

  *putBack(): Sliced<void> {
    const aside = this.#aside ?? [];
    this.#aside = undefined;
    yield* forEachOf(aside, (bucket) => this.add(bucket));
  }
}
