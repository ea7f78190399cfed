import type { Engine } from "../../../engine/engine.js";
import type { DeliveryRow } from "../../../store/entities/triggers.js";

type Listener = (delivery: DeliveryRow) => void;

/** By engine, since one process may run several replicas. */
const listeners = new WeakMap<Engine, Listener>();

/** Hears of each delivery that this replica commits. */
export function onDelivered(engine: Engine, listener: Listener): void {
  listeners.set(engine, listener);
}

export function reportDelivered(engine: Engine, deliveries: readonly DeliveryRow[]): void {
  for (const delivery of deliveries) listeners.get(engine)?.(delivery);
}
