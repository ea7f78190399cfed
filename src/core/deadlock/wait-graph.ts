// A graph of things that wait on each other, and the knots in it. It knows nothing of leases.

export interface Vertex {
  /** Whether it goes on only when all that it waits on do. Otherwise any one is enough. */
  readonly needsAll: boolean;
  /** With none, it goes on by itself. */
  readonly waitsOn: Set<Vertex>;
}

type Edges = (vertex: Vertex) => Iterable<Vertex>;

function reversed(vertices: readonly Vertex[]): Edges {
  const waiting = new Map(vertices.map((vertex) => [vertex, [] as Vertex[]]));
  for (const vertex of vertices) for (const other of vertex.waitsOn) waiting.get(other)?.push(vertex);
  return (vertex) => waiting.get(vertex) ?? [];
}

/** The vertices that can never go on. */
function stuckAmong(vertices: readonly Vertex[], waitingOn: Edges): Set<Vertex> {
  const lacking = new Map(vertices.map((vertex) => [vertex, vertex.needsAll ? vertex.waitsOn.size : 1]));
  const free = new Set(vertices.filter(({ waitsOn }) => waitsOn.size === 0));
  for (const vertex of free) {
    for (const other of waitingOn(vertex)) {
      const left = (lacking.get(other) ?? 0) - 1;
      lacking.set(other, left);
      if (left === 0) free.add(other);
    }
  }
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
export function knotsAmong(vertices: readonly Vertex[]): Set<Vertex>[] {
  const waitingOn = reversed(vertices);
  const stuck = stuckAmong(vertices, waitingOn);
  // Kosaraju's algorithm for strongly connected components.
  let unseen = new Set(stuck);
  const order = [...stuck].flatMap((vertex) => takeReachable(vertex, waitingOn, unseen)).reverse();
  unseen = new Set(stuck);
  return order
    .map((vertex) => new Set(takeReachable(vertex, ({ waitsOn }) => waitsOn, unseen)))
    .filter((part) => part.size > 0)
    .filter((part) =>
      [...part].every(({ waitsOn }) => [...waitsOn].every((next) => part.has(next) || !stuck.has(next))),
    );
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
