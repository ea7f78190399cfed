import { createHash } from "node:crypto";
import { UNNAMED } from "./namespace-header.js";

/**
 * The replicas in the order in which a namespace tries them. This is rendezvous hashing, so a replica added at the end
 * takes its share and moves no other namespace. It hashes places and not addresses, so that clients of the two ports
 * agree. Clients of different releases must agree too: never change it.
 */
export function inOrderFor<Replica>(namespace: string, replicas: readonly Replica[]): readonly Replica[] {
  if (namespace === UNNAMED || replicas.length === 1) return replicas;
  const scoreAt = (place: number): number =>
    createHash("sha256").update(`${namespace}/${place}`).digest().readUInt32BE(0);
  return replicas
    .map((replica, place) => ({ replica, score: scoreAt(place) }))
    .sort((a, b) => b.score - a.score)
    .map(({ replica }) => replica);
}
