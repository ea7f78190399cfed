// A graph of things that wait on each other, and the knots in it. It knows nothing of leases.
import { Multimap } from "../multimap.js";
import { forEachOf, type Sliced } from "../slices.js";

export interface Vertex {
  /** Whether it goes on only when all that it waits on do. Otherwise any one is enough. */
  readonly needsAll: boolean;
  /** With none, it goes on by itself. */
  readonly waitsOn: Set<Vertex>;
  /** Makes it a stock: what each that it waits on gives back by going on. */
  readonly amounts?: ReadonlyMap<Vertex, number>;
  /** For one that waits on a stock: it goes on once this much is back. */
  readonly enough?: number;
}

type Edges = (vertex: Vertex) => Iterable<Vertex>;

function* reversed(vertices: readonly Vertex[]): Sliced<Edges> {
  const waiting = new Multimap<Vertex, Vertex>();
  yield* forEachOf(vertices, (vertex) => {
    for (const other of vertex.waitsOn) waiting.add(other, vertex);
  });
  return (vertex) => waiting.get(vertex);
}

interface Stock {
  back: number;
  /** Those that still wait on it, with the most modest last. */
  readonly line: Vertex[];
}

function stockFor(waiting: Iterable<Vertex>): Stock {
  return { back: 0, line: [...waiting].sort((a, b) => (b.enough ?? 0) - (a.enough ?? 0)) };
}

/** The vertices that can never go on. */
function* stuckAmong(vertices: readonly Vertex[], waitingOn: Edges): Sliced<Set<Vertex>> {
  const lacking = new Map<Vertex, number>();
  const stocks = new Map<Vertex, Stock>();
  const free = new Set(vertices.filter(({ waitsOn }) => waitsOn.size === 0));
  yield* forEachOf(free, (vertex) => {
    for (const other of waitingOn(vertex)) {
      const left = (lacking.get(other) ?? (other.needsAll ? other.waitsOn.size : 1)) - 1;
      lacking.set(other, left);
      if (left === 0) free.add(other);
      if (!other.amounts) continue;
      const stock = stocks.get(other) ?? stockFor(waitingOn(other));
      stocks.set(other, stock);
      stock.back += other.amounts.get(vertex) ?? 0;
      while ((stock.line.at(-1)?.enough ?? Infinity) <= stock.back) free.add(stock.line.pop() as Vertex);
    }
  });
  return new Set(vertices.filter((vertex) => !free.has(vertex)));
}

/** Takes from `unseen` all that `start` reaches, each after what it reaches. A loop, since a chain can be long. */
function takeReachable(start: Vertex, edges: Edges, unseen: Set<Vertex>): Vertex[] {
  const finished: Vertex[] = [];
  const path = unseen.delete(start) ? [{ vertex: start, rest: edges(start)[Symbol.iterator]() }] : [];
  for (let top = path.at(-1); top; top = path.at(-1)) {
    const { done, value } = top.rest.next();
    if (done) {
      finished.push(top.vertex);
      path.pop();
    } else if (unseen.delete(value)) {
      path.push({ vertex: value, rest: edges(value)[Symbol.iterator]() });
    }
  }
  return finished;
}

/** The sets of stuck vertices that wait on each other and on no other stuck one. What only waits behind them is in none. */
export function* knotsAmong(vertices: readonly Vertex[]): Sliced<Set<Vertex>[]> {
  const waitingOn = yield* reversed(vertices);
  const stuck = yield* stuckAmong(vertices, waitingOn);
  // Kosaraju's algorithm for strongly connected components.
  let unseen = new Set(stuck);
  const finished: Vertex[][] = [];
  yield* forEachOf(stuck, (vertex) => finished.push(takeReachable(vertex, waitingOn, unseen)));
  unseen = new Set(stuck);
  const knots: Set<Vertex>[] = [];
  yield* forEachOf(finished.flat().reverse(), (vertex) => {
    const part = new Set(takeReachable(vertex, ({ waitsOn }) => waitsOn, unseen));
    const staysInside = ({ waitsOn }: Vertex): boolean =>
      [...waitsOn].every((next) => part.has(next) || !stuck.has(next));
    if (part.size > 0 && [...part].every(staysInside)) knots.push(part);
  });
  return knots;
}

/** A shortest way from one vertex of a knot to another, with both. */
export function pathWithin(knot: ReadonlySet<Vertex>, from: Vertex, to: Vertex): Vertex[] {
  const cameFrom = new Map<Vertex, Vertex | undefined>([[from, undefined]]);
  for (const vertex of cameFrom.keys())
    for (const next of vertex.waitsOn) if (knot.has(next) && !cameFrom.has(next)) cameFrom.set(next, vertex);
  const path: Vertex[] = [];
  for (let vertex: Vertex | undefined = to; vertex; vertex = cameFrom.get(vertex)) path.push(vertex);
  return path.reverse();
}
