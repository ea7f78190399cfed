import { hashOf } from "../hash.js";
import type { Handle } from "../heap.js";
import type { Place } from "./partition.js";
import type { AgentRow, GroupSwitchRow } from "./rows/agents.js";
import type { LeaseRow } from "./rows/work.js";

const HALF = 2 ** 24;

/** An agent in memory: its row, and what its leases and its group's switches make of it. */
export class Agent {
  activeLeases = 0;
  /** `lastLease` in halves. V8 keeps a number of over 32 bits apart, and fetching it doubled the cost of ranking. */
  lastLeaseHigh = 0;
  lastLeaseLow = 0;
  /** The latest lease at which it succeeded, as far as this replica has seen. No gate or ranking step reads it. */
  lastSuccess: LeaseRow | undefined;
  disabled = false;
  draining = false;
  /** Whether anything about the agent alone, whatever the work, keeps it from a new lease. */
  open = false;
  /** Its places in the pools that are kept in order. */
  seats: Handle<Agent>[] | undefined;
  /** Its places in partitions. */
  places: Place | undefined;
  // Copied from the row, so that comparing two agents touches two objects and not six.
  capacity = 1;
  patternCount = 0;

  #leaseBySlot: (string | undefined)[] | undefined;
  #noFreeSlotBelow = 0;

  #hash: number | undefined;

  constructor(public row: AgentRow) {}

  /** Of its name. */
  get hash(): number {
    this.#hash ??= hashOf(this.row.name);
    return this.#hash;
  }

  get name(): string {
    return this.row.name;
  }

  get group(): string {
    return this.row.group;
  }

  get online(): boolean {
    return this.row.offlineTime === null;
  }

  get hasFreeSlot(): boolean {
    return this.activeLeases + this.row.stuckHandlers < this.capacity;
  }

  /** The fencing token of its latest lease, or 0 if it has had none. */
  get lastLease(): number {
    return this.lastLeaseHigh * HALF + this.lastLeaseLow;
  }

  private set lastLease(token: number) {
    this.lastLeaseHigh = (token / HALF) | 0;
    this.lastLeaseLow = (token % HALF) | 0;
  }

  get leaseIds(): string[] {
    return (this.#leaseBySlot ?? []).filter((id) => id !== undefined);
  }

  /** The lowest slot not in use. It is below the capacity whenever fewer leases than that are live. */
  get freeSlot(): number {
    while (this.#leaseBySlot?.[this.#noFreeSlotBelow] !== undefined) this.#noFreeSlotBelow++;
    return this.#noFreeSlotBelow;
  }

  goesBy(name: string): boolean {
    return name === this.row.name || name === this.row.group;
  }

  update(row: AgentRow, groupSwitch: GroupSwitchRow | undefined): void {
    this.row = row;
    this.capacity = row.capacity;
    this.patternCount = row.capabilities.length;
    this.disabled = row.disabled || groupSwitch?.disabled === true;
    this.draining = row.draining || row.selfDraining || groupSwitch?.draining === true;
    this.#rerank();
  }

  occupy({ slot, id, fencingToken }: LeaseRow): void {
    this.#leaseBySlot ??= [];
    if (this.#leaseBySlot[slot] !== undefined) throw new Error(`slot ${slot} of ${this.name} is booked twice`);
    this.#leaseBySlot[slot] = id;
    this.activeLeases++;
    this.#count(fencingToken);
    this.#rerank();
  }

  vacate(slot: number): void {
    if (this.#leaseBySlot) this.#leaseBySlot[slot] = undefined;
    this.#noFreeSlotBelow = Math.min(this.#noFreeSlotBelow, slot);
    this.activeLeases--;
    this.#rerank();
  }

  /** Takes note of a lease that began and ended in one turn of another replica. */
  hadLease({ fencingToken }: LeaseRow): void {
    this.#count(fencingToken);
    this.#rerank();
  }

  setLastLease(token: number): void {
    this.lastLease = token;
    this.#rerank();
  }

  /** Before its `LastLeaseRow`, a lease under its name is a deleted agent's. */
  #count(token: number): void {
    if (this.lastLease > 0 && token > this.lastLease) this.lastLease = token;
  }

  #rerank(): void {
    const open = this.hasFreeSlot && !this.disabled && !this.draining && this.online;
    if (open !== this.open) for (let place = this.places; place; place = place.next) place.cohort.open += open ? 1 : -1;
    this.open = open;
    if (this.seats) for (const seat of this.seats) seat.heap.reorder(seat);
  }
}
