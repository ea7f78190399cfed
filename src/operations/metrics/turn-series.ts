import { Counter, Gauge, Histogram, type Registry } from "prom-client";
import type { Engine } from "../../engine/engine.js";
import type { TurnKind } from "../../engine/replica.js";

/** The series of the engine: its turns, and the namespaces that it holds. `buckets` are those of a turn's time. */
export function turnSeries(engine: Engine, registry: Registry, buckets: number[]): void {
  const named = (name: string, help: string) => ({ name: `caproute_${name}`, help, registers: [registry] });
  const size = new Histogram({
    ...named("turn_commands", "Commands in a turn."),
    buckets: [0, 1, 4, 16, 64, 256, 1_024, 4_096],
  });
  const time = new Histogram({ ...named("turn_duration_seconds", "Time of a turn."), buckets });
  const turns = new Counter({ ...named("turns_total", "Turns, by how they were taken."), labelNames: ["kind"] });
  // Every kind starts at zero, so that the share of one has a value before it first happens.
  const byKind: Record<TurnKind, Counter.Internal> = {
    optimistic: turns.labels("optimistic"),
    pipelined: turns.labels("pipelined"),
    locked: turns.labels("locked"),
    undone: turns.labels("undone"),
  };
  for (const counter of Object.values(byKind)) counter.inc(0);
  new Gauge({
    ...named("namespaces_loaded", "Namespaces in this replica's memory."),
    collect() {
      this.set(engine.loaded.length);
    },
  });
  new Gauge({
    ...named("namespace_bytes", "Estimated memory of this replica's namespaces."),
    labelNames: ["of"],
    collect() {
      const sizes = engine.loaded.map((namespace) => engine.peek(namespace)?.footprint.bytes ?? 0);
      this.labels("all").set(sizes.reduce((sum, size) => sum + size, 0));
      this.labels("largest").set(sizes.reduce((most, size) => Math.max(most, size), 0));
    },
  });

  engine.events.on("turned", (_, commands, seconds, kind) => {
    byKind[kind].inc();
    if (kind === "undone") return;
    size.observe(commands);
    time.observe(seconds);
  });
}
